/* The time that a strategy saves and the bugs that it misses: Green Fuzzing, section 4.3.6. */
#pragma once

#include "stats/summary.h"
#include "stopping/rules/replay.h"

/* The paper's baselines are the saturation of crashes and of functions. We add the trial's end. */
typedef enum {
    AGAINST_END,
    AGAINST_CRASHES,
    AGAINST_FUNCTIONS,
    N_BASELINES
} Baseline;

extern const char *const baseline_names[N_BASELINES];

/* Negative values are time spent and bugs gained. */
typedef struct {
    Summary saved_s, saved_share; /* the share is of the trial's length */
    Summary missed, missed_share; /* the share is of all bugs known in the subject */
} Tradeoff;

/* Over `count` trials from `first`, against running to the end or against another measure at the
 * same window and epsilon. Its counts are 0 when there is nothing to compare. */
Tradeoff tradeoff_measure(const Replay *replay, const Strategy *strategy, Baseline baseline,
                          size_t first, size_t count);
/* The trade-offs of each subject and fuzzer, and of all together. */
GString *tradeoff_table(const Replay *replay);
