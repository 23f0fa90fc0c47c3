/* A perceptron with one hidden layer of logistic units, trained by plain back-propagation of the
 * squared error, as R's RSNNS does for the paper.
 *
 * The predictor is an array of float. Each hidden unit has its bias, a weight for each feature, and
 * its weight in the output; the output's bias comes last. */
#include "predict/learn/glm.h"

#define EPOCHS 100
#define LEARNING_RATE 0.2f
#define MAX_INITIAL_WEIGHT 0.3

static size_t unit_size(size_t width)
{
    return width + 2;
}

/* The forward pass. Returns the output, and leaves each unit's activation in `hidden`. */
static float feed_forward(const float *weights, size_t units, const float *inputs, size_t width,
                          float *hidden)
{
    float output_sum = weights[units * unit_size(width)];

    for (size_t u = 0; u < units; u++) {
        const float *unit = &weights[u * unit_size(width)];
        float sum = unit[0];
        for (size_t i = 0; i < width; i++)
            sum += unit[i + 1] * inputs[i];

        hidden[u] = (float)logistic(sum);
        output_sum += unit[width + 1] * hidden[u];
    }
    return (float)logistic(output_sum);
}

/* One step of stochastic gradient descent. `hidden` is room for a number for each unit. */
static void learn_row(float *weights, size_t units, const float *inputs, size_t width, float label,
                      float *hidden)
{
    float output = feed_forward(weights, units, inputs, width, hidden);
    float step = LEARNING_RATE * (label - output) * output * (1 - output);
    weights[units * unit_size(width)] += step;

    for (size_t u = 0; u < units; u++) {
        float *unit = &weights[u * unit_size(width)];
        float unit_step = step * unit[width + 1] * hidden[u] * (1 - hidden[u]);

        unit[width + 1] += step * hidden[u];
        unit[0] += unit_step;
        for (size_t i = 0; i < width; i++)
            unit[i + 1] += unit_step * inputs[i];
    }
}

static GArray *random_weights(size_t count, gsl_rng *random)
{
    GArray *weights = g_array_new(false, false, sizeof(float));
    for (size_t i = 0; i < count; i++) {
        float weight = (float)(MAX_INITIAL_WEIGHT * (2 * gsl_rng_uniform(random) - 1));
        g_array_append_val(weights, weight);
    }
    return weights;
}

/* Training reads one row at a time, so it wants the values of a row side by side. */
static float *copy_by_row(const Matrix *matrix)
{
    /* The spare cell keeps the result from being NULL when no feature is left. */
    size_t cells = matrix->rows * matrix->width;
    float *by_row = g_new(float, cells + 1);

    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t i = 0; i < matrix->width; i++)
            by_row[row * matrix->width + i] = matrix_column(matrix, i)[row];
    return by_row;
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random)
{
    size_t units = (size_t)setting->params[PARAM_UNITS];
    size_t width = matrix->width;
    GArray *weights = random_weights(units * unit_size(width) + 1, random);

    g_autofree float *by_row = copy_by_row(matrix);
    g_autofree float *hidden = g_new(float, units);
    g_autofree guint32 *order = g_new(guint32, matrix->rows);
    for (guint32 row = 0; row < matrix->rows; row++)
        order[row] = row;

    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        random_choose(random, order, matrix->rows, matrix->rows);
        for (size_t i = 0; i < matrix->rows; i++) {
            guint32 row = order[i];
            learn_row((float *)weights->data, units, &by_row[row * width], width, labels[row],
                      hidden);
        }
    }
    return weights;
}

static void score(const void *predictor, const Setting *setting G_GNUC_UNUSED, const Matrix *matrix,
                  double *scores)
{
    const GArray *weights = predictor;
    size_t width = matrix->width;
    size_t units = weights->len / unit_size(width);

    float output_bias = g_array_index(weights, float, weights->len - 1);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = output_bias;

    g_autofree double *sums = g_new(double, matrix->rows);
    for (size_t u = 0; u < units; u++) {
        size_t unit_start = u * unit_size(width);
        const float *unit = &g_array_index(weights, float, unit_start);

        linear_combine(unit, matrix, sums);
        for (size_t row = 0; row < matrix->rows; row++)
            scores[row] += unit[width + 1] * logistic(sums[row]);
    }

    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(scores[row]);
}

static void *load(const json_t *saved, size_t width)
{
    g_autoptr(GArray) weights = floats_from_json(json_at(saved, "weights"));
    if (!weights || weights->len % unit_size(width) != 1)
        return NULL;
    return g_steal_pointer(&weights);
}

static const Setting grid[] = {
    {.params = {[PARAM_UNITS] = 1}},
    {.params = {[PARAM_UNITS] = 3}},
    {.params = {[PARAM_UNITS] = 5}},
};

const Learner mlp_learner = {
    .name = "mlp",
    .param_names = "units",
    .grid = grid,
    .grid_size = G_N_ELEMENTS(grid),
    .fit = fit,
    .score = score,
    .save = weights_save,
    .load = load,
    .free = weights_free,
};
