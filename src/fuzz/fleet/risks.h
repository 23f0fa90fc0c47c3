/* Adds to a fleet's result what its targets have reached: of their own functions, and of the
 * project's riskiest code. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/result.h"

/* `predictions` may be NULL. */
void risks_add(FleetResult *result, const Fleet *fleet, const Predictions *predictions);
