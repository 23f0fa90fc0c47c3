/* Every trial under every criterion, and what each would have saved and missed. */
#pragma once

#include "stats/summary.h"
#include "stop/criterion.h"

/* One measure at one window and epsilon, the forecast at one worth, or a tuned rule. */
typedef struct {
    const char *label; /* the measure's name, "bugs", "budget", "forecast" or "rule" */
    Criterion criterion;
    Criterion *by_trial; /* a rule's criteria; else NULL */
    const Tick **stops;  /* for each trial; NULL where it lacks the measure */
} Strategy;

typedef struct {
    const GPtrArray *trials;
    GArray *strategies;
} Replay;

/* `windows` and `epsilons` are arrays of double. Measures that no trial has are left out. */
Replay *replay_new(const GPtrArray *trials, const GArray *windows, const GArray *epsilons);
/* `criterion` has one of a window, a worth and a budget. */
void replay_add(Replay *replay, const char *label, Criterion criterion);
/* Takes over `by_trial`. */
void replay_add_rule(Replay *replay, Criterion *by_trial);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* Its window, worth or budget; NaN for a rule. */
double strategy_setting_s(const Strategy *strategy);

/* stops.csv */
GString *replay_table(const Replay *replay);

typedef enum {
    AGAINST_END,
    AGAINST_CRASHES,
    AGAINST_FUNCTIONS,
    N_BASELINES
} Baseline;

extern const char *const baseline_names[N_BASELINES];

/* Green Fuzzing, section 4.3.6. Negative values are time spent and bugs gained. */
typedef struct {
    Summary stop_s, saved_s, saved_share; /* the share is of the trial's length */
    Summary missed, missed_share;         /* the share is of all bugs known in the subject */
} Tradeoff;

/* Over `count` trials from `first`, against running to the end or against another measure at the
 * same window and epsilon. Its counts are 0 when there is nothing to compare. */
Tradeoff replay_tradeoff(const Replay *replay, const Strategy *strategy, Baseline baseline,
                         size_t first, size_t count);
/* The trade-offs of each subject and fuzzer, and of all together. */
GString *replay_tradeoff_table(const Replay *replay);
