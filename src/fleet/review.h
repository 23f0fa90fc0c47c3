/* What is done for each target at the start of a call, before any fuzzes. */
#pragma once

#include "fleet/board.h"
#include "fleet/fleet.h"

/* Takes up what a killed call found, adds new seeds, and tries the target's bugs again. Returns
 * what to set in the call's target, or NULL if the fleet as a whole has failed. */
json_t *review_target(const Fleet *fleet, Board *board, const Harness *harness, GPtrArray *warnings,
                      GError **error);
