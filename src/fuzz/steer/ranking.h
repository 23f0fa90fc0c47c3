/* Ranks one AFL++ instance's queue by distance, for the plug-in. Each new entry is rerun once to
 * see which blocks it passes, so the fuzzer's own executions pay for nothing but the probes. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"
#include "fuzz/runtime/layout.h"
#include "fuzz/steer/places.h"

typedef struct QueueRanking QueueRanking;

/* What a queue is ranked by: the places in their present states, and the distances to them. */
typedef struct {
    const FlowGraph *graph;
    const GPtrArray *mapped;         /* Place */
    const ScheduledPlace *scheduled; /* one for each of `mapped` */
    const GArray *deviations;        /* guint32: the deviation blocks */
    const double *mean_distances;    /* one for each of `deviations`; see schedule_mean_distances */
} PlaceDistances;

QueueRanking *queue_ranking_new(const Fuzzer *fuzzer, const char *scratch, GError **error);
void queue_ranking_free(QueueRanking *ranking);

/* Looks for new entries in the fuzzer's queue, which then wait for their rerun. */
void queue_ranking_scan(QueueRanking *ranking, const Fuzzer *fuzzer);
/* Takes the reruns one step on, without waiting. `is_busy` is set while entries wait. */
bool queue_ranking_step(QueueRanking *ranking, const PlaceDistances *places, bool *is_busy,
                        GError **error);
/* Ranks again if there are new entries, or if `is_stale`. */
bool queue_ranking_publish(QueueRanking *ranking, const PlaceDistances *places, bool is_stale,
                           GError **error);
/* As the plug-in has counted them; zeroes before there are ranks. */
Turns queue_ranking_turns(const QueueRanking *ranking);
