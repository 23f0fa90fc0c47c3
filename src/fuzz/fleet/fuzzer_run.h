/* Runs one target's fuzzer from its start to its stop: for one turn, or several in a row. Switching
 * targets stops the fuzzer, since a frozen one would report a timeout and hold on to its memory. */
#pragma once

#include "fuzz/campaign/campaign.h"
#include "fuzz/fleet/plan.h"

typedef struct FuzzerRun FuzzerRun;

typedef struct {
    json_t *status; /* of the target's campaign */
    /* These three count from the run's last report. */
    double fuzzer_cpu_s, inputs, crashes;
    bool has_ended;   /* by itself, and not because we stopped it */
    char *end_reason; /* if so */
} TurnReport;

void turn_report_clear(TurnReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TurnReport, turn_report_clear)

FuzzerRun *fuzzer_run_start(const Fleet *fleet, const Job *job, GPtrArray *warnings,
                            GError **error);
void fuzzer_run_free(FuzzerRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FuzzerRun, fuzzer_run_free)

/* Fuzzes for the job's turn, or until the fuzzer ends or an interrupt comes. `spent_s` tells what
 * is charged to the turn so far. */
void fuzzer_run_turn(FuzzerRun *run, const Job *job, double (*spent_s)(void *data), void *data,
                     bool *is_interrupted);
bool fuzzer_run_is_fuzzing(const FuzzerRun *run);
/* Is it still running the inputs of its corpus? */
bool fuzzer_run_is_loading(const FuzzerRun *run);
/* Stops the fuzzer, and reruns its last crashes. */
void fuzzer_run_stop(FuzzerRun *run, bool *is_interrupted);
TurnReport fuzzer_run_report(FuzzerRun *run);
