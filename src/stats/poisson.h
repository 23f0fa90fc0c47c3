/* Poisson regression with a ridge. The likelihood uses only the time that was observed, so records
 * that were cut short do not bias it. */
#pragma once

#include <glib.h>

#define POISSON_TERMS 5

/* The logarithm of its rate is the sum of each value times the weight of its column. */
typedef struct {
    guint32 columns[POISSON_TERMS];
    double values[POISSON_TERMS];
    double exposure, count;
} PoissonRow;

/* `weights` come in as the prior's means, which the ridge pulls towards. Returns the
 * log-likelihood. */
double poisson_fit(const GArray *rows, double *weights, size_t count);
