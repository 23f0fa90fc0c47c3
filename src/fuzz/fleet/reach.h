/* Tells which of a list of functions a target has reached, from its campaign's record. */
#pragma once

#include "program/changes.h"
#include "program/coverage_map.h"
#include "program/function_index.h"

/* The functions of the campaign in this folder, with their counts; NULL while it has none. */
CoverageMap *reach_load(const char *campaign);
/* Sets `is_reached` for each row of the index whose function has run. Returns how many matched. */
size_t reach_mark(const CoverageMap *functions, const FunctionIndex *index, bool *is_reached);

FunctionIndex *reach_index_of_changes(const GArray *changes);
/* Has the campaign reached any of them? "yes", "no" or "unknown", as fleet.json stores it. */
const char *reach_of_changes(const char *campaign, const GArray *changes);
