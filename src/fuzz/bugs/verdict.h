/* Sums up what a campaign has found, as status.json and result.json give it. */
#pragma once

#include "base/json.h"
#include "fuzz/bugs/ledger.h"

/* Sets the counts, "bug_list" and "unexplained_list" in `status`. `known` is a set of bugs' ids. */
void verdict_add(json_t *status, const Ledger *ledger, GHashTable *known);

/* The words of --fail-on, in the order of their bits. */
#define FAIL_ON_WORDS "crash new timeout oom"

typedef enum {
    FAIL_ON_CRASH = 1,
    FAIL_ON_NEW = 2,
    FAIL_ON_TIMEOUT = 4,
    FAIL_ON_OOM = 8
} FailOn;

/* Those of the FailOn bits that this status has cause for. */
unsigned verdict_failures(const json_t *status);
/* How many lines the bugs of a `bug_list` crash at. One fault that is reached along many paths, as
 * in an interpreter, is many bugs at one place. */
size_t verdict_places(const json_t *bugs);
