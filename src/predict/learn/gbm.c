/* Stochastic gradient boosting on the logistic loss (Friedman 2002). The classes are of equal size,
 * so the first guess is a log-odds of 0. */
#include "predict/learn/grower.h"

/* Bounds the Newton step for rows of which the model is already sure. */
#define MIN_CURVATURE 1e-3

static float tree_output(const TreeNode *tree, const Matrix *matrix, size_t row)
{
    const TreeNode *node = tree;
    while (!node_is_leaf(node)) {
        /* Adding the comparison spares a branch that could not be predicted. */
        size_t goes_right = matrix_column(matrix, node->feature)[row] > node->value;
        node = &tree[node->left + goes_right];
    }
    return node->value;
}

/* A departure from the paper, whose ten rows a leaf would forbid every split on a small table. */
static Setting with_smaller_leaves(const Setting *setting, size_t rows_per_tree)
{
    Setting adapted = *setting;
    adapted.params[PARAM_LEAF_ROWS] =
        CLAMP(floor(rows_per_tree / 4.0), 1, setting->params[PARAM_LEAF_ROWS]);
    return adapted;
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random)
{
    size_t count = matrix->rows;
    size_t half = (count + 1) / 2;
    Setting adapted = with_smaller_leaves(setting, half);
    g_autoptr(Grower) grower = grower_new(matrix, &adapted, random);

    g_autofree float *log_odds = g_new0(float, count);
    g_autofree float *residuals = g_new(float, count);
    g_autofree float *weights = g_new(float, count);
    g_autofree guint32 *rows = g_new(guint32, count);
    for (guint32 row = 0; row < count; row++)
        rows[row] = row;

    Ensemble *ensemble = ensemble_new();
    for (size_t tree = 0; tree < setting->params[PARAM_TREES]; tree++) {
        random_choose(random, rows, count, half);

        /* With these weights a leaf takes a Newton step, shortened by the shrinkage. */
        for (size_t i = 0; i < half; i++) {
            guint32 row = rows[i];
            double probability = logistic(log_odds[row]);
            double curvature = MAX(probability * (1 - probability), MIN_CURVATURE);
            residuals[row] = (float)(labels[row] - probability);
            weights[row] = (float)(curvature / setting->params[PARAM_SHRINKAGE]);
        }
        grower_add_tree(grower, ensemble, rows, half, residuals, weights);

        const TreeNode *nodes = ensemble_tree(ensemble, tree);
        for (size_t row = 0; row < count; row++)
            log_odds[row] += tree_output(nodes, matrix, row);
    }

    ensemble_finish(ensemble, matrix->width);
    return ensemble;
}

static void score(const void *predictor, const Setting *setting, const Matrix *matrix,
                  double *scores)
{
    ensemble_sum(predictor, (size_t)setting->params[PARAM_TREES], matrix, scores);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(scores[row]);
}

#define PARAMS(trees, splits)                                                                      \
    [PARAM_TREES] = (trees), [PARAM_SPLITS] = (splits), [PARAM_SHRINKAGE] = 0.1,                   \
    [PARAM_LEAF_ROWS] = 10, [PARAM_SPLIT_FEATURES] = 0

static const Setting grid[] = {
    {.params = {PARAMS(50, 1)}}, {.params = {PARAMS(100, 1)}}, {.params = {PARAMS(150, 1)}},
    {.params = {PARAMS(50, 2)}}, {.params = {PARAMS(100, 2)}}, {.params = {PARAMS(150, 2)}},
    {.params = {PARAMS(50, 3)}}, {.params = {PARAMS(100, 3)}}, {.params = {PARAMS(150, 3)}},
};

const Learner gbm_learner = {
    .name = "gbm",
    .param_names = "trees splits shrinkage leaf_rows split_features",
    .grid = grid,
    .grid_size = G_N_ELEMENTS(grid),
    .fit = fit,
    .score = score,
    .save = ensemble_save,
    .load = ensemble_load,
    .free = ensemble_free,
};
