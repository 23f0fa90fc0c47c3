/* Says in plain words why a function is worth a look. Each phrase states a cell of its row. */
#pragma once

#include "predict/advice/facts.h"
#include "predict/learn/model.h"

/* The columns that reasons are made of. */
GPtrArray *reasons_columns(const Model *model);
/* A text for each of `rows`. The dataset of `facts` must be prepared for the model. */
GPtrArray *reasons_find(const Model *model, const Facts *facts, const guint32 *rows, size_t count);
