/* Prepares each target at the start of a call. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state_file.h"

typedef struct {

    bool crashes_at_once, has_new_seeds;
    double first_input_s;
    size_t unchecked; /* how many of its stored inputs are to be run */
} Preparation;

/* Takes up what a killed call found, notes a new build, adds new seeds, sees that the target
 * starts, and runs its bugs' inputs. A failure is the target's, and the others go on. */
bool prepare_target(const Fleet *fleet, StateFile *state_file, size_t seat, const Target *target,
                    Preparation *preparation, GPtrArray *warnings, GError **error);
