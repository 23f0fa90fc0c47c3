/* Reads a feature table for a model to rank, and tells what the model misses in it. */
#pragma once

#include "predict/learn/model.h"

/* Reads the model's features, and also `more_columns`. The result is not yet prepared. */
Dataset *model_table_load(const Model *model, const GPtrArray *paths, const GPtrArray *more_columns,
                          GError **error);

/* The analyzers whose columns the model uses and the table leaves empty. The list borrows them. */
GPtrArray *model_table_missing_analyzers(const Model *model, const Dataset *dataset);
