/* Tells which targets have to do with a call's focus, and so get most of its time. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state.h"

void relevance_note_bearing(CallTarget *target, Bearing bearing);
/* A change outside any function makes each target relevant that was built from its file, and all of
 * them if none is known to be. This does nothing until every target has been followed. */
void relevance_note_top_level(FleetState *state, const Fleet *fleet);

Relevance relevance_of(const FleetState *state, const CallTarget *target);
