/* A random forest (Breiman 2001): full trees on bootstrap samples, averaged. */
#include "learn/grower.h"

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random)
{
    size_t count = matrix->rows;
    g_autoptr(Grower) grower = grower_new(matrix, setting, random);
    g_autofree float *targets = g_new(float, count);
    g_autofree float *ones = g_new(float, count);
    g_autofree guint32 *rows = g_new(guint32, count);
    for (size_t row = 0; row < count; row++) {
        targets[row] = labels[row];
        ones[row] = 1;
    }
    Ensemble *ensemble = ensemble_new();
    for (size_t tree = 0; tree < setting->params[PARAM_TREES]; tree++) {
        for (size_t i = 0; i < count; i++)
            rows[i] = random_below(random, count);
        grower_add_tree(grower, ensemble, rows, count, targets, ones);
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

#define POINT(features)                                                                            \
    {                                                                                              \
        {                                                                                          \
            [PARAM_TREES] = 500, [PARAM_LEAF_ROWS] = 1, [PARAM_SPLIT_FEATURES] = (features)        \
        }                                                                                          \
    }

static const Setting grid[] = {POINT(2), POINT(13), POINT(25)};

const Learner rdf_learner = {"rdf",
                             "trees leaf_rows split_features",
                             grid,
                             G_N_ELEMENTS(grid),
                             0,
                             fit,
                             score,
                             ensemble_save,
                             ensemble_load,
                             ensemble_free};
