/* A perceptron with one hidden layer of logistic units, trained by plain back-propagation of the
 * squared error, as R's RSNNS does for the paper. */
#include "learn/glm.h"

#define EPOCHS 100
#define LEARNING_RATE 0.2f
#define INITIAL_WEIGHT 0.3

/* The predictor is an array of float. Each hidden unit has its bias, a weight for each feature, and
 * its weight in the output; the output's bias comes last. */
static size_t unit_size(size_t width)
{
    return width + 2;
}

static void learn_row(GArray *weights, const float *x, size_t width, float label, float *hidden)
{
    size_t size = unit_size(width), units = weights->len / size;
    float *all = (float *)weights->data, *output_bias = all + units * size, sum = *output_bias;
    for (size_t u = 0; u < units; u++) {
        const float *unit = all + u * size;
        float input = unit[0];
        for (size_t i = 0; i < width; i++)
            input += unit[i + 1] * x[i];
        hidden[u] = (float)logistic(input);
        sum += unit[width + 1] * hidden[u];
    }
    float output = (float)logistic(sum),
          step = LEARNING_RATE * (label - output) * output * (1 - output);
    *output_bias += step;
    for (size_t u = 0; u < units; u++) {
        float *unit = all + u * size,
              unit_step = step * unit[width + 1] * hidden[u] * (1 - hidden[u]);
        unit[width + 1] += step * hidden[u];
        unit[0] += unit_step;
        for (size_t i = 0; i < width; i++)
            unit[i + 1] += unit_step * x[i];
    }
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random)
{
    size_t units = (size_t)setting->params[PARAM_UNITS], width = matrix->width;
    GArray *weights =
        g_array_set_size(g_array_new(false, false, sizeof(float)), units * unit_size(width) + 1);
    for (guint i = 0; i < weights->len; i++)
        g_array_index(weights, float, i) =
            (float)(INITIAL_WEIGHT * (2 * gsl_rng_uniform(random) - 1));
    g_autofree float *by_row = g_new(float, matrix->rows *width + 1);
    g_autofree float *hidden = g_new(float, units);
    g_autofree guint32 *order = g_new(guint32, matrix->rows);
    for (guint32 row = 0; row < matrix->rows; row++) {
        order[row] = row;
        for (size_t i = 0; i < width; i++)
            by_row[row * width + i] = matrix_column(matrix, i)[row];
    }
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        random_choose(random, order, matrix->rows, matrix->rows);
        for (size_t i = 0; i < matrix->rows; i++)
            learn_row(weights, by_row + order[i] * width, width, labels[order[i]], hidden);
    }
    return weights;
}

static void score(const void *predictor, const Setting *setting G_GNUC_UNUSED, const Matrix *matrix,
                  double *scores)
{
    const GArray *weights = predictor;
    const float *output_bias = &g_array_index(weights, float, weights->len - 1);
    g_autofree double *inputs = g_new(double, matrix->rows);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = *output_bias;
    for (const float *unit = (float *)weights->data; unit < output_bias;
         unit += unit_size(matrix->width)) {
        linear_combine(unit, matrix, inputs);
        for (size_t row = 0; row < matrix->rows; row++)
            scores[row] += unit[matrix->width + 1] * logistic(inputs[row]);
    }
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(scores[row]);
}

static void *load(const json_t *saved, size_t width)
{
    g_autoptr(GArray) weights = floats_from_json(json_at(saved, "weights"));
    return weights && weights->len % unit_size(width) == 1 ? g_steal_pointer(&weights) : NULL;
}

static const Setting grid[] = {{{[PARAM_UNITS] = 1}}, {{[PARAM_UNITS] = 3}}, {{[PARAM_UNITS] = 5}}};

const Learner mlp_learner = {"mlp", "units",      grid, G_N_ELEMENTS(grid),           0, fit,
                             score, weights_save, load, (GDestroyNotify)g_array_unref};
