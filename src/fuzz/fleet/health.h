/* Decides after each turn whether a target can be fuzzed further, or is "blocked" by a shallow bug,
 * or has "failed". */
#pragma once

#include "fuzz/fleet/fuzzer_run.h"

/* A turn of this length shows whether a target is blocked. */
#define HEALTH_CHECK_TURN_S 1.0

/* `target` is its entry in the call, with this turn's "inputs" added but the "edges" still as they
 * were before. `new_bugs` are those of the turn that the fleet did not have. */
void health_check(json_t *target, const TurnReport *report, size_t new_bugs);
/* Gives it a state in which it gets no more turns in this call, and a note that says why. */
void health_set_aside(json_t *target, const char *state, const char *note);
