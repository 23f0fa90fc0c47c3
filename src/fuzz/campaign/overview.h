/* Sums up all campaigns at or below a folder, in the shape of a fleet's result. */
#pragma once

#include "base/json.h"

json_t *overview_load(const char *folder, GPtrArray *warnings, GError **error);
