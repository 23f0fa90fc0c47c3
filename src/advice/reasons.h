/* Why a function is worth a look, in plain words. Each phrase states a cell of its row. */
#pragma once

#include "advice/facts.h"
#include "learn/model.h"

/* The columns that reasons are made of. */
GPtrArray *reasons_columns(const Model *model);
/* A text for each of `rows`. The table of `facts` is prepared for the model by now. */
GPtrArray *reasons_find(const Model *model, const Facts *facts, const guint32 *rows, size_t count);
