/* Grows least-squares regression trees (CART), for the forest and for boosting. On targets of 0
 * and 1, least squares picks the same splits as Gini impurity. */
#pragma once

#include "predict/learn/ensemble.h"

typedef struct Grower Grower;

/* Takes splits (0 for no limit), leaf_rows and split_features (0 for all) from the setting. */
Grower *grower_new(const Matrix *matrix, const Setting *setting, gsl_rng *random);
void grower_free(Grower *grower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grower, grower_free)

/* Adds a tree grown on `rows`, which are reordered, and overwritten if they repeat. A leaf's output
 * is its sum of `targets` over its sum of `weights`. */
void grower_add_tree(Grower *grower, Ensemble *ensemble, guint32 *rows, size_t count,
                     const float *targets, const float *weights);
