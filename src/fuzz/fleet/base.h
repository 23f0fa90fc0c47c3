/* Tries a target's bugs on its build from before the change, which --base names. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state_file.h"

/* Does the target have a testcase that is still to be tried there in this call? */
bool base_is_wanted(const FleetState *state, const Fleet *fleet, const char *name);
/* A base that cannot run them gets a warning, and clears no bug. */
bool base_compare(const Fleet *fleet, StateFile *state_file, size_t seat, const char *name,
                  GPtrArray *warnings, GError **error);
