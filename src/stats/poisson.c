#include "stats/poisson.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

#define RIDGE 1.0
#define MAX_STEPS 50
#define CONVERGED 1e-4
#define HIGHEST_LOG_RATE 20.0

/* Fills the lower triangle of `hessian`, and returns the row's log-likelihood. */
static double add_row(const PoissonRow *row, const double *weights, gsl_vector *gradient,
                      gsl_matrix *hessian)
{
    double log_rate = 0;
    for (size_t i = 0; i < POISSON_TERMS; i++)
        log_rate += weights[row->columns[i]] * row->values[i];
    double expected = exp(MIN(log_rate, HIGHEST_LOG_RATE)) * row->exposure;

    for (size_t i = 0; i < POISSON_TERMS; i++) {
        gradient->data[row->columns[i]] += (row->count - expected) * row->values[i];
        for (size_t j = 0; j <= i; j++)
            hessian->data[MAX(row->columns[i], row->columns[j]) * hessian->tda +
                          MIN(row->columns[i], row->columns[j])] +=
                expected * row->values[i] * row->values[j];
    }
    return row->count * log_rate - expected;
}

/* Newton's method, with steps of at most 1. */
double poisson_fit(const GArray *rows, double *weights, size_t count)
{
    g_autofree double *prior = g_memdup2(weights, count * sizeof *weights);
    gsl_vector *step = gsl_vector_alloc(count);
    gsl_matrix *hessian = gsl_matrix_alloc(count, count);
    double likelihood = 0, largest = 1;

    for (int round = 0; round < MAX_STEPS && largest > CONVERGED; round++) {
        gsl_matrix_set_identity(hessian);
        gsl_matrix_scale(hessian, RIDGE);
        for (size_t i = 0; i < count; i++)
            step->data[i] = RIDGE * (prior[i] - weights[i]);

        likelihood = 0;
        for (guint i = 0; i < rows->len; i++)
            likelihood += add_row(&g_array_index(rows, PoissonRow, i), weights, step, hessian);
        if (gsl_linalg_cholesky_decomp1(hessian) || gsl_linalg_cholesky_svx(hessian, step))
            break;

        largest = MAX(gsl_vector_max(step), -gsl_vector_min(step));
        for (size_t i = 0; i < count; i++)
            weights[i] += step->data[i] / MAX(largest, 1);
    }

    gsl_matrix_free(hessian);
    gsl_vector_free(step);
    return likelihood;
}
