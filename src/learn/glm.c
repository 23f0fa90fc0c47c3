#include "learn/glm.h"

#include <gsl/gsl_linalg.h>

#define MAX_ITERATIONS 25
/* Keeps the weights finite when the classes are separable or two features coincide. */
#define MIN_RIDGE 1e-6

void linear_combine(const float *weights, const Matrix *matrix, double *sums)
{
    for (size_t row = 0; row < matrix->rows; row++)
        sums[row] = weights[0];
    for (size_t i = 0; i < matrix->width; i++) {
        const float *values = matrix_column(matrix, i);
        for (size_t row = 0; row < matrix->rows; row++)
            sums[row] += (double)weights[i + 1] * values[row];
    }
}

/* Fills in the gradient and the lower half of the Hessian, and returns the penalized loss. */
static double differentiate(const Matrix *matrix, const double *targets, const float *weights,
                            double ridge, double *gradient, double *hessian)
{
    size_t size = matrix->width + 1;
    g_autofree double *sums = g_new(double, matrix->rows);
    g_autofree double *x = g_new(double, size);
    linear_combine(weights, matrix, sums);
    double loss = 0;
    for (size_t i = 0; i < size; i++) {
        double penalty = i ? ridge : MIN_RIDGE;
        for (size_t j = 0; j <= i; j++)
            hessian[i * size + j] = i == j ? penalty : 0;
        gradient[i] = -penalty * weights[i];
        loss += penalty * weights[i] * weights[i] / 2;
    }
    for (size_t row = 0; row < matrix->rows; row++) {
        double p = logistic(sums[row]);
        loss += MAX(sums[row], 0) + log1p(exp(-fabs(sums[row]))) - targets[row] * sums[row];
        for (size_t i = 0; i < size; i++) {
            x[i] = i ? matrix_column(matrix, i - 1)[row] : 1;
            gradient[i] += (targets[row] - p) * x[i];
            for (size_t j = 0; j <= i; j++)
                hessian[i * size + j] += p * (1 - p) * x[i] * x[j];
        }
    }
    return loss;
}

/* Newton's method; a step that overshoots is taken back by halves. */
GArray *logistic_fit(const Matrix *matrix, const double *targets, double ridge)
{
    size_t size = matrix->width + 1;
    GArray *result = g_array_set_size(g_array_new(false, true, sizeof(float)), size);
    float *weights = (float *)result->data;
    g_autofree double *gradient = g_new(double, size);
    g_autofree double *step = g_new0(double, size);
    g_autofree double *hessian = g_new0(double, size *size);
    gsl_matrix_view factors = gsl_matrix_view_array(hessian, size, size);
    gsl_vector_view right = gsl_vector_view_array(gradient, size),
                    solution = gsl_vector_view_array(step, size);
    double best = INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double loss =
            differentiate(matrix, targets, weights, MAX(ridge, MIN_RIDGE), gradient, hessian);
        if (fabs(best - loss) < 1e-8 * (loss + 0.1))
            break;
        if (loss > best) {
            for (size_t i = 0; i < size; i++)
                weights[i] -= (float)(step[i] /= 2);
            continue;
        }
        best = loss;
        if (gsl_linalg_cholesky_decomp1(&factors.matrix) ||
            gsl_linalg_cholesky_solve(&factors.matrix, &right.vector, &solution.vector))
            break;
        for (size_t i = 0; i < size; i++)
            weights[i] += (float)step[i];
    }
    return result;
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random G_GNUC_UNUSED)
{
    g_autofree double *targets = g_new(double, matrix->rows);
    for (size_t row = 0; row < matrix->rows; row++)
        targets[row] = labels[row];
    return logistic_fit(matrix, targets, setting->params[PARAM_RIDGE]);
}

static void score(const void *predictor, const Setting *setting G_GNUC_UNUSED, const Matrix *matrix,
                  double *scores)
{
    linear_combine((const float *)((const GArray *)predictor)->data, matrix, scores);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(scores[row]);
}

json_t *weights_save(const void *predictor)
{
    const GArray *weights = predictor;
    return json_pack("{so}", "weights", floats_to_json((float *)weights->data, weights->len));
}

static void *load(const json_t *saved, size_t width)
{
    g_autoptr(GArray) weights = floats_from_json(json_at(saved, "weights"));
    return weights && weights->len == width + 1 ? g_steal_pointer(&weights) : NULL;
}

static const Setting grid[] = {{{[PARAM_RIDGE] = 0}}};

const Learner glm_learner = {"glm", "ridge",      grid, G_N_ELEMENTS(grid),           0, fit,
                             score, weights_save, load, (GDestroyNotify)g_array_unref};
