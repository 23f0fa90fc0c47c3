#include "stats/poisson.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

#define RIDGE 1.0
#define MAX_ITERATIONS 50
#define CONVERGED_STEP 1e-4
#define HIGHEST_LOG_RATE 20.0

/* Starts the gradient and the Hessian from those of the ridge penalty. */
static void start_from_prior(const double *prior, const double *weights, gsl_vector *gradient,
                             gsl_matrix *hessian)
{
    gsl_matrix_set_identity(hessian);
    gsl_matrix_scale(hessian, RIDGE);

    for (size_t i = 0; i < gradient->size; i++)
        gradient->data[i] = RIDGE * (prior[i] - weights[i]);
}

/* Adds to the gradient and to the Hessian's lower triangle. Returns the row's log-likelihood. */
static double add_row(const PoissonRow *row, const double *weights, gsl_vector *gradient,
                      gsl_matrix *hessian)
{
    double log_rate = 0;
    for (size_t i = 0; i < POISSON_TERMS; i++)
        log_rate += weights[row->columns[i]] * row->values[i];
    double expected = exp(MIN(log_rate, HIGHEST_LOG_RATE)) * row->exposure;

    for (size_t i = 0; i < POISSON_TERMS; i++) {
        gradient->data[row->columns[i]] += (row->count - expected) * row->values[i];

        for (size_t j = 0; j <= i; j++) {
            size_t higher = MAX(row->columns[i], row->columns[j]);
            size_t lower = MIN(row->columns[i], row->columns[j]);
            hessian->data[higher * hessian->tda + lower] +=
                expected * row->values[i] * row->values[j];
        }
    }

    return row->count * log_rate - expected;
}

/* Newton's method, damped so that no weight moves by more than 1 in a step. */
double poisson_fit(const GArray *rows, double *weights, size_t count)
{
    g_autofree double *prior = g_memdup2(weights, count * sizeof *weights);
    gsl_vector *step = gsl_vector_alloc(count);
    gsl_matrix *hessian = gsl_matrix_alloc(count, count);
    double likelihood = 0;
    double largest_step = 1;

    for (int i = 0; i < MAX_ITERATIONS && largest_step > CONVERGED_STEP; i++) {
        start_from_prior(prior, weights, step, hessian);
        likelihood = 0;
        for (guint row = 0; row < rows->len; row++)
            likelihood += add_row(&g_array_index(rows, PoissonRow, row), weights, step, hessian);

        /* `step` holds the gradient until the Cholesky solver overwrites it. */
        if (gsl_linalg_cholesky_decomp1(hessian) != GSL_SUCCESS)
            break;
        if (gsl_linalg_cholesky_svx(hessian, step) != GSL_SUCCESS)
            break;

        largest_step = MAX(gsl_vector_max(step), -gsl_vector_min(step));
        for (size_t column = 0; column < count; column++)
            weights[column] += step->data[column] / MAX(largest_step, 1);
    }

    gsl_matrix_free(hessian);
    gsl_vector_free(step);
    return likelihood;
}
