/* Tells which functions a target has reached, from its campaign's record. */
#pragma once

#include "program/focus.h"
#include "program/reach.h"

/* The functions of the campaign in this folder, with their counts. Until it has fuzzed on its
 * present build, those of the last build on which it did. NULL when there are none. */
CoverageMap *reach_load(const char *campaign);

/* One Reach for each spot, by the name of its function. Unless `takes_all`, only functions count
 * whose file is not known. */
Reach *reach_of_spots(const CoverageMap *functions, const Focus *focus, bool takes_all);
