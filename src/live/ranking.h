/* Ranks one AFL++ instance's queue by distance, for the plug-in. Each new entry is replayed once to
 * see which blocks it passes, so the fuzzer's own executions pay for nothing but the probes. */
#pragma once

#include "live/fuzzers.h"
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
/* Looks at new entries until the deadline, and ranks again if there were any or if `is_stale`. */
bool queue_ranking_update(QueueRanking *ranking, const Bearings *bearings, bool is_stale,
                          gint64 deadline, GError **error);
