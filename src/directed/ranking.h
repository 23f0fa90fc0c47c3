/* Ranks one AFL++ instance's queue by distance, for the plug-in. Each new entry is replayed once to
 * see which blocks it passes, so the fuzzer's own executions pay for nothing but the probes. */
#pragma once

#include "fuzzers/fuzzer.h"
#include "runtime/layout.h"
#include "targets/targets.h"

typedef struct QueueRanking QueueRanking;

/* What steers, as it stands. */
typedef struct {
    const FlowGraph *graph;
    const GPtrArray *mapped;
    const GArray *deviations;
    const ScheduledTarget *targets;
    const double *table; /* see schedule_fill_table */
} Bearings;

QueueRanking *queue_ranking_new(const Fuzzer *fuzzer, const char *scratch, GError **error);
void queue_ranking_free(QueueRanking *ranking);
/* Looks for new entries. */
void queue_ranking_look(QueueRanking *ranking, const Fuzzer *fuzzer);
/* Takes the replays one step on, without waiting. `is_busy` is set while entries wait. */
bool queue_ranking_step(QueueRanking *ranking, const Bearings *bearings, bool *is_busy,
                        GError **error);
/* Ranks again if there are new entries, or if `is_stale`. */
bool queue_ranking_publish(QueueRanking *ranking, const Bearings *bearings, bool is_stale,
                           GError **error);
Turns queue_ranking_turns(const QueueRanking *ranking);
