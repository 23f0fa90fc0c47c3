/* Prepares each target at the start of a call, before any is fuzzed. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state_file.h"

/* Takes up what a killed call found, adds new seeds, and tries the target's bugs again. Returns the
 * keys to set in the call's target, or NULL if the fleet as a whole has failed. */
json_t *prepare_target(const Fleet *fleet, StateFile *state_file, const Harness *harness,
                       GPtrArray *warnings, GError **error);
