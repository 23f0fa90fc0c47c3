/* Runs one target's fuzzer from its start to its stop: for one turn, or several in a row. Switching
 * targets stops the fuzzer, since a frozen one would report a timeout and hold on to its memory. */
#pragma once

#include "fuzz/bugs/ledger.h"
#include "fuzz/fleet/health.h"
#include "fuzz/fleet/job.h"

typedef struct FuzzerRun FuzzerRun;

/* Opens the target's campaign and fuzzes nothing. That recovers what a killed call left, and
 * begins a new record for a new build. It must come before the call's first run. */
bool fuzzer_run_open(const Fleet *fleet, const Target *target, bool is_rebuilt, GPtrArray *warnings,
                     GError **error);

/* A turn that finds nothing to steer at becomes an ordinary one. */
FuzzerRun *fuzzer_run_start(const Fleet *fleet, Job *job, GPtrArray *warnings, GError **error);
void fuzzer_run_free(FuzzerRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FuzzerRun, fuzzer_run_free)

/* Fuzzes for the job's turn, and at least until an input has run; or until the fuzzer ends or an
 * interrupt comes. `spent_s` tells what is charged to the turn so far. */
void fuzzer_run_turn(FuzzerRun *run, const Job *job, double (*spent_s)(void *data), void *data,
                     bool *is_interrupted);
bool fuzzer_run_is_fuzzing(const FuzzerRun *run);
/* Is it still running the inputs of its corpus? */
bool fuzzer_run_is_loading(const FuzzerRun *run);
/* Can it go on with this turn on its target? */
bool fuzzer_run_suits(const FuzzerRun *run, const Job *job);
/* Stops the fuzzer, and reruns its last crashes. Counting the functions of its last inputs may take
 * `last_counts_s`. */
void fuzzer_run_stop(FuzzerRun *run, double last_counts_s, bool *is_interrupted);

/* What it has done since its last report. */
TurnReport fuzzer_run_report(FuzzerRun *run);
/* NULL if its campaign could not be opened. */
const Ledger *fuzzer_run_ledger(const FuzzerRun *run);
