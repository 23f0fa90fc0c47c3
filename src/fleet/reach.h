/* Which of a list of functions a target has reached, by its campaign's record. */
#pragma once

#include "features/changes.h"
#include "program/coverage_map.h"
#include "program/function_index.h"

/* Its functions, with their counts; NULL while it has none. */
CoverageMap *reach_load(const char *campaign);
/* Sets `is_reached` for the rows of the index that it covers, and returns how many those are. */
size_t reach_mark(const CoverageMap *functions, const FunctionIndex *index, bool *is_reached);

FunctionIndex *reach_index_of_changes(const GArray *changes);
/* "yes", "no" or "unknown" */
const char *reach_of_changes(const char *campaign, const GArray *changes);
