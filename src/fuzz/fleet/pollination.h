/* Tries other inputs on a target, and adds to its corpus those that bring new coverage: the files
 * that are offered to all, and what the other targets have found. On one build, each is tried once.
 */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fleet/state.h"
#include "fuzz/fuzzers/merge.h"

typedef struct Pollination Pollination;

/* Lists what has not been tried yet. */
Pollination *pollination_new(Checker *checker, const FleetState *state, bool with_finds);
void pollination_free(Pollination *pollination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pollination, pollination_free)

bool pollination_has_work(const Pollination *pollination);
/* Of the files that are offered to all. */
size_t pollination_count_untried(const Pollination *pollination);
/* `merge` has run the corpus. What is left after `time_s` waits for another time. A crash counts
 * like one that fuzzing found. Adds to `gains`. */
bool pollination_run(Pollination *pollination, CorpusMerge *merge, double time_s,
                     SourceGains *gains, GError **error);
