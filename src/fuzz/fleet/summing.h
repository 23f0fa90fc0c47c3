/* Sums up a call as a result, from the fleet's state and its targets' campaigns. */
#pragma once

#include "fuzz/fleet/result.h"
#include "fuzz/fleet/task.h"
#include "program/predictions.h"

/* Of `fleet`, only the folder, the sharing, the changes and `fail_on` are used. `known` has the
 * bugs that are not new. `predictions` may be NULL. */
FleetResult *fleet_sum_up(const Fleet *fleet, const FleetState *state, const TaskEnd *end,
                          GHashTable *known, const Predictions *predictions);
