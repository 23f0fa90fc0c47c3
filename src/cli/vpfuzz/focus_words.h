/* What the reports say of a change, and of the places in focus. */
#pragma once

#include "fuzz/fleet/result.h"
#include "report/grid.h"

void focus_add_remarks(GPtrArray *sentences, const FleetResult *result);

/* Each changed line that no input ran, as "file:line". */
GPtrArray *unreached_line_names(const FleetResult *result);
/* The changed functions with such lines, and the places in focus that a target has but none ran. */
Grid *unreached_change_grid(const FleetResult *result, size_t most);
Grid *unreached_focus_grid(const FleetResult *result, size_t most);
