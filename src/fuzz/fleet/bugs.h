/* Keeps the "bugs" of a fleet's state, by id. A bug that several targets find is there once, and
 * has one input and its report in bugs/ID. */
#pragma once

#include "fuzz/fleet/fleet.h"

#define BUG_INPUT_FILE "input"
#define BUG_REPORT_FILE "report.txt"

/* Clears the marks of the last call. `has_reported` says that it finished and had no --diff, so
 * that the bugs which it saw are new no longer. */
void bugs_begin_call(json_t *state, bool has_reported);
/* Takes in a target's "bug_list". `added` grows by the bugs that the fleet did not have. */
bool bugs_merge(json_t *state, const Fleet *fleet, const char *target, const json_t *list,
                bool is_of_diff, size_t *added, GError **error);

/* Runs the saved inputs of the target's bugs again. Returns, by id: whether the input still
 * "crashes" or "is_clean"; the crash's "id", "kind" and "function"; and a "command" to run it. */
json_t *bugs_retry(const json_t *bugs, const Fleet *fleet, const char *target, const Fuzzer *fuzzer,
                   const char *scratch);
/* Updates the bugs by what bugs_retry returned. */
void bugs_note_retries(json_t *state, const json_t *retries);

bool bug_is_found_by(const json_t *bug, const char *target);
bool bug_is_mended(const json_t *bug);
/* Is it new in the present call? --known is not taken into account. */
bool bug_is_new(const json_t *state, const json_t *bug);
