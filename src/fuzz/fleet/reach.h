/* Tells which functions a target has reached, from its campaign's record. */
#pragma once

#include "fuzz/fleet/state.h"
#include "program/changes.h"
#include "program/reach.h"

/* The functions of the campaign in this folder, with their counts. Until it has fuzzed on its
 * present build, those of the last build on which it did. NULL when there are none. */
CoverageMap *reach_load(const char *campaign);

/* One Reach for each ChangedFunction. */
Reach *reach_of_each_change(const CoverageMap *functions, const GArray *changes);
/* Has the campaign reached any of them? `changes` may be NULL. */
ChangeReach reach_of_changes(const char *campaign, const GArray *changes);
