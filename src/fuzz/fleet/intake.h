/* Takes the crashes of a target's campaign into the fleet's store, and keeps a copy of each
 * testcase's input and report in bugs/ID. */
#pragma once

#include "fuzz/bugs/ledger.h"
#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state.h"

/* The ledger is of the target's present build. It may be taken in again and again. */
bool intake_present(FleetState *state, const Fleet *fleet, const char *name, const Ledger *ledger,
                    GError **error);
/* The same for the target's campaign as its folder has it, if this call has opened that. Else the
 * campaign is of an earlier call, which may have been killed before it took everything in. */
bool intake_campaign(FleetState *state, const Fleet *fleet, const char *name, GError **error);
/* Takes in the records of earlier builds that were archived since the last time. Their inputs that
 * stand for no testcase are stored, to be tried on the present build. */
bool intake_archives(FleetState *state, const Fleet *fleet, const char *name, GError **error);
