/* Names the stored inputs that keep a target from being fuzzed as a whole. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/result.h"

/* Lists those in its quarantine. If it could not load its corpus, its note gets the slowest. */
void set_aside_list(FleetResult *result, TargetResult *target, const Fleet *fleet);
