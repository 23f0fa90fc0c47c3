/* What a model's answers rest on. Both work on any kind of model, by asking it what-if questions.
 */
#pragma once

#include "learn/model.h"

/* For each feature, how far probabilities move on average when it is swapped between rows, as a
 * share of that for all features. `dataset` is prepared. */
double *explain_importance(const Model *model, const Dataset *dataset);

/* For each feature, how far the row's probability would fall if the feature had its mean over the
 * table. The result has a stretch of features for each of `rows`. */
double *explain_rows(const Model *model, const Dataset *dataset, const guint32 *rows, size_t count);
