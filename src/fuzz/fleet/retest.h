/* Runs the testcases of a target's bugs on its present build, and notes in the fleet's state what
 * they show. */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fleet/state_file.h"

/* Does the target have a testcase of which it is not yet known how reliably it repeats? */
bool retest_is_wanted(const FleetState *state, const char *name);
/* Runs those testcases, or with `takes_all` every one, open or fixed. */
bool retest_bugs(Checker *checker, StateFile *state_file, bool takes_all, GError **error);
