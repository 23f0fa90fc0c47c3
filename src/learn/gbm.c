/* Stochastic gradient boosting on the logistic loss (Friedman 2002). The classes are of equal size,
 * so the first guess is a log-odds of 0. */
#include "learn/grower.h"

static float output_for(const TreeNode *tree, const Matrix *matrix, size_t row)
{
    const TreeNode *node = tree;
    while (node->feature >= 0)
        node = tree + node->left + (matrix_column(matrix, node->feature)[row] > node->value);
    return node->value;
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random)
{
    size_t count = matrix->rows, half = (count + 1) / 2;
    /* On a small table the paper's ten rows a leaf would forbid every split. */
    Setting fitted = *setting;
    fitted.params[PARAM_LEAF_ROWS] = CLAMP(floor(half / 4.0), 1, setting->params[PARAM_LEAF_ROWS]);
    g_autoptr(Grower) grower = grower_new(matrix, &fitted, random);
    g_autofree float *log_odds = g_new0(float, count);
    g_autofree float *residuals = g_new(float, count);
    g_autofree float *weights = g_new(float, count);
    g_autofree guint32 *rows = g_new(guint32, count);
    for (guint32 row = 0; row < count; row++)
        rows[row] = row;

    Ensemble *ensemble = ensemble_new();
    for (size_t tree = 0; tree < setting->params[PARAM_TREES]; tree++) {
        random_choose(random, rows, count, half);
        for (size_t i = 0; i < half; i++) {
            double p = logistic(log_odds[rows[i]]);
            residuals[rows[i]] = (float)(labels[rows[i]] - p);
            /* A leaf takes a Newton step, shortened by the shrinkage. */
            weights[rows[i]] = (float)(MAX(p * (1 - p), 1e-3) / setting->params[PARAM_SHRINKAGE]);
        }
        guint32 root = ensemble->nodes->len;
        grower_add_tree(grower, ensemble, rows, half, residuals, weights);
        for (size_t row = 0; row < count; row++)
            log_odds[row] +=
                output_for(&g_array_index(ensemble->nodes, TreeNode, root), matrix, row);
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

#define POINT(trees, splits)                                                                       \
    {                                                                                              \
        {                                                                                          \
            [PARAM_TREES] = (trees), [PARAM_SPLITS] = (splits), [PARAM_SHRINKAGE] = 0.1,           \
            [PARAM_LEAF_ROWS] = 10, [PARAM_SPLIT_FEATURES] = 0                                     \
        }                                                                                          \
    }

static const Setting grid[] = {POINT(50, 1), POINT(100, 1), POINT(150, 1),
                               POINT(50, 2), POINT(100, 2), POINT(150, 2),
                               POINT(50, 3), POINT(100, 3), POINT(150, 3)};

const Learner gbm_learner = {"gbm",
                             "trees splits shrinkage leaf_rows split_features",
                             grid,
                             G_N_ELEMENTS(grid),
                             0,
                             fit,
                             score,
                             ensemble_save,
                             ensemble_load,
                             ensemble_free};
