#include "predict/learn/glm.h"

#include <gsl/gsl_linalg.h>

#define MAX_ITERATIONS 25
/* The fit ends when the loss changes by less than this share of itself. */
#define TOLERANCE 1e-8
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

/* The cross-entropy, in a form that does not overflow for large log-odds. */
static double logistic_loss(double log_odds, double target)
{
    return MAX(log_odds, 0) + log1p(exp(-fabs(log_odds))) - target * log_odds;
}

/* Starts `downhill` and `hessian` off with the ridge penalty's part, and returns the penalty. */
static double start_with_penalty(const float *weights, size_t size, double ridge, double *downhill,
                                 double *hessian)
{
    double penalty = 0;

    for (size_t i = 0; i < size; i++) {
        bool is_intercept = i == 0;
        double strength = is_intercept ? MIN_RIDGE : ridge;

        for (size_t j = 0; j < i; j++)
            hessian[i * size + j] = 0;
        hessian[i * size + i] = strength;
        downhill[i] = -strength * weights[i];
        penalty += strength * weights[i] * weights[i] / 2;
    }
    return penalty;
}

/* Returns the penalized loss. Fills in `downhill`, which is its negated gradient, and the lower
 * half of its Hessian. */
static double differentiate(const Matrix *matrix, const double *targets, const float *weights,
                            double ridge, double *downhill, double *hessian)
{
    size_t size = matrix->width + 1;
    double loss = start_with_penalty(weights, size, ridge, downhill, hessian);

    g_autofree double *log_odds = g_new(double, matrix->rows);
    linear_combine(weights, matrix, log_odds);

    /* The intercept's input is always 1. */
    g_autofree double *inputs = g_new(double, size);
    inputs[0] = 1;

    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t i = 1; i < size; i++)
            inputs[i] = matrix_column(matrix, i - 1)[row];

        double probability = logistic(log_odds[row]);
        double residual = targets[row] - probability;
        double variance = probability * (1 - probability);
        loss += logistic_loss(log_odds[row], targets[row]);

        for (size_t i = 0; i < size; i++) {
            downhill[i] += residual * inputs[i];
            for (size_t j = 0; j <= i; j++)
                hessian[i * size + j] += variance * inputs[i] * inputs[j];
        }
    }
    return loss;
}

/* Solves hessian * step = downhill by Cholesky decomposition, which overwrites `hessian`. */
static bool solve_for_step(double *hessian, double *downhill, size_t size, double *step)
{
    gsl_matrix_view factors = gsl_matrix_view_array(hessian, size, size);
    if (gsl_linalg_cholesky_decomp1(&factors.matrix) != GSL_SUCCESS)
        return false;

    gsl_vector_view right_side = gsl_vector_view_array(downhill, size);
    gsl_vector_view solution = gsl_vector_view_array(step, size);
    return gsl_linalg_cholesky_solve(&factors.matrix, &right_side.vector, &solution.vector) ==
           GSL_SUCCESS;
}

/* Newton's method, which for this loss is iteratively reweighted least squares (IRLS). A step that
 * overshoots is taken back by halves. */
GArray *logistic_fit(const Matrix *matrix, const double *targets, double ridge)
{
    size_t size = matrix->width + 1;
    GArray *result = g_array_new(false, true, sizeof(float));
    g_array_set_size(result, size);
    float *weights = (float *)result->data;

    size_t hessian_cells = size * size;
    g_autofree double *hessian = g_new0(double, hessian_cells);
    g_autofree double *downhill = g_new(double, size);
    g_autofree double *step = g_new0(double, size);
    double best_loss = INFINITY;

    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double loss =
            differentiate(matrix, targets, weights, MAX(ridge, MIN_RIDGE), downhill, hessian);
        if (fabs(best_loss - loss) < TOLERANCE * (loss + 0.1))
            break;

        if (loss > best_loss) {
            for (size_t i = 0; i < size; i++) {
                step[i] /= 2;
                weights[i] -= (float)step[i];
            }
            continue;
        }

        best_loss = loss;
        if (!solve_for_step(hessian, downhill, size, step))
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
    const GArray *weights = predictor;
    linear_combine((const float *)weights->data, matrix, scores);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(scores[row]);
}

json_t *weights_save(const void *predictor)
{
    const GArray *weights = predictor;
    return json_pack("{so}", "weights", floats_to_json((float *)weights->data, weights->len));
}

void weights_free(void *predictor)
{
    if (predictor)
        g_array_unref(predictor);
}

static void *load(const json_t *saved, size_t width)
{
    g_autoptr(GArray) weights = floats_from_json(json_at(saved, "weights"));
    if (!weights || weights->len != width + 1)
        return NULL;
    return g_steal_pointer(&weights);
}

static const Setting grid[] = {{.params = {[PARAM_RIDGE] = 0}}};

const Learner glm_learner = {
    .name = "glm",
    .param_names = "ridge",
    .grid = grid,
    .grid_size = G_N_ELEMENTS(grid),
    .fit = fit,
    .score = score,
    .save = weights_save,
    .load = load,
    .free = weights_free,
};
