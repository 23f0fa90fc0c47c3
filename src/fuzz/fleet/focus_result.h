/* Adds to a fleet's result which lines of its focus have run. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/result.h"

/* `predictions` may be NULL. */
void focus_result_add(FleetResult *result, const Fleet *fleet, const FleetState *state,
                      const Predictions *predictions);
