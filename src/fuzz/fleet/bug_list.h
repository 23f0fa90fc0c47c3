/* Lists a fleet's bugs for a result. Those that the user calls the same are listed as one. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/result.h"

/* Fills the lists of bugs, and counts the new ones. `known` is as fuzz/bugs/known.h makes it. */
void bug_list_fill(FleetResult *result, const Fleet *fleet, const FleetState *state,
                   GHashTable *known);
