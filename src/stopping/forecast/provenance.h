/* What a forecast was fitted on, as its file records it. */
#pragma once

#include "base/json.h"

/* `paths` are those that the sorted trials were loaded from. Only their base names are kept. */
json_t *forecast_provenance(const char *made_by, const GPtrArray *paths, const GPtrArray *trials);
