/* Tells which features a model's answers rest on. It works for any kind of model, by changing one
 * feature at a time and scoring again. The dataset must be prepared for the model. */
#pragma once

#include "predict/learn/model.h"

/* Permutation importance, measured on the predictions and not on a loss: for each feature, how far
 * probabilities move on average when it is taken from other rows, as a share of that for all
 * features. */
double *explain_importance(const Model *model, const Dataset *dataset);

/* The names of the most important features, at most `most` and borrowed from `features`. Their
 * importance goes into `shares`. */
GPtrArray *explain_top_features(const GPtrArray *features, const double *importance, size_t most,
                                double *shares);

/* How far a row's probability would drop if a feature had its mean over the table. The result has
 * a number for each feature of the first of `rows`, then for each of the second, and so on. */
double *explain_rows(const Model *model, const Dataset *dataset, const guint32 *rows, size_t count);
