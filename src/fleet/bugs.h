/* The "bugs" of a fleet's state, by id. A bug that several targets find is there once, and keeps an
 * input and a report in bugs/ID. */
#pragma once

#include "fleet/fleet.h"

#define BUG_INPUT_FILE "input"
#define BUG_REPORT_FILE "report.txt"

typedef enum {
    BUG_OPEN,
    BUG_MENDED,
    BUG_UNSURE /* it never repeated from its input alone, so nothing can show that it is mended */
} BugState;

extern const char *const bug_state_names[];

/* `has_reported` says that the last call was whole, and had no --diff. */
void bugs_begin_call(json_t *state, bool has_reported);
/* Adds a target's "bug_list", and counts those that the fleet did not have. */
bool bugs_merge(json_t *state, const Fleet *fleet, const char *target, const json_t *list,
                bool is_of_diff, size_t *added, GError **error);

/* Runs the inputs of the target's bugs again. Returns by id: whether it still "crashes", as which
 * "id", and a "command" that runs it. */
json_t *bugs_retry(const json_t *bugs, const Fleet *fleet, const char *target, const Fuzzer *fuzzer,
                   const char *scratch);
void bugs_note_retries(json_t *state, const json_t *retries);

bool bug_is_of(const json_t *bug, const char *target);
bool bug_is_mended(const json_t *bug);
/* Without regard to --known. */
bool bug_is_new(const json_t *state, const json_t *bug);
