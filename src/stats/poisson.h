/* Poisson regression with a ridge penalty. The likelihood uses only the time that was observed, so
 * records that were cut short do not bias it. */
#pragma once

#include <glib.h>

#define POISSON_TERMS 5

/* A sparse row of the design matrix: `count` events were seen in the time `exposure`.
 * The logarithm of its rate is the sum of each value times the weight of its column. */
typedef struct {
    guint32 columns[POISSON_TERMS];
    double values[POISSON_TERMS];
    double exposure, count;
} PoissonRow;

/* Fits `count` weights to the rows, and returns the log-likelihood.
 * `weights` come in as the prior's means, which the ridge pulls towards. */
double poisson_fit(const GArray *rows, double *weights, size_t count);
