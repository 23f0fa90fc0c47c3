/* Converts a fleet.json of version 1 as it is read. No other code knows that format. */
#pragma once

#include "base/json.h"
#include "fuzz/fleet/state.h"

/* Fills an empty state. Writes nothing. */
bool state_upgrade(const json_t *document, const char *folder, const char *path, FleetState *state,
                   GError **error);
