/* Tries other inputs on a target, and adds to its corpus those that bring new coverage. */
#pragma once

#include "fuzz/fleet/supplies.h"
#include "fuzz/fuzzers/merge.h"

/* `merge` has run the corpus. What is left after `time_s` waits for another time. A crash counts
 * like one that fuzzing found. Adds to `gains`. */
bool pollinate(Checker *checker, Supplies *supplies, CorpusMerge *merge, double time_s,
               SourceGains *gains, GError **error);
