/* A random forest (Breiman 2001): full trees on bootstrap samples, averaged. */
#include "predict/learn/grower.h"

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random)
{
    size_t count = matrix->rows;
    g_autoptr(Grower) grower = grower_new(matrix, setting, random);

    /* With weights of 1, a leaf's output is the mean of its labels. */
    g_autofree float *targets = g_new(float, count);
    g_autofree float *weights = g_new(float, count);
    for (size_t row = 0; row < count; row++) {
        targets[row] = labels[row];
        weights[row] = 1;
    }

    Ensemble *ensemble = ensemble_new();
    g_autofree guint32 *bootstrap = g_new(guint32, count);
    for (size_t tree = 0; tree < setting->params[PARAM_TREES]; tree++) {
        for (size_t i = 0; i < count; i++)
            bootstrap[i] = random_below(random, count);
        grower_add_tree(grower, ensemble, bootstrap, count, targets, weights);
    }

    ensemble_finish(ensemble, matrix->width);
    return ensemble;
}

static void score(const void *predictor, const Setting *setting, const Matrix *matrix,
                  double *scores)
{
    size_t trees = ensemble_sum(predictor, (size_t)setting->params[PARAM_TREES], matrix, scores);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = CLAMP(scores[row] / trees, 0, 1);
}

static const Setting grid[] = {
    {.params = {[PARAM_TREES] = 500, [PARAM_LEAF_ROWS] = 1, [PARAM_SPLIT_FEATURES] = 2}},
    {.params = {[PARAM_TREES] = 500, [PARAM_LEAF_ROWS] = 1, [PARAM_SPLIT_FEATURES] = 13}},
    {.params = {[PARAM_TREES] = 500, [PARAM_LEAF_ROWS] = 1, [PARAM_SPLIT_FEATURES] = 25}},
};

const Learner rdf_learner = {
    .name = "rdf",
    .param_names = "trees leaf_rows split_features",
    .grid = grid,
    .grid_size = G_N_ELEMENTS(grid),
    .fit = fit,
    .score = score,
    .save = ensemble_save,
    .load = ensemble_load,
    .free = ensemble_free,
};
