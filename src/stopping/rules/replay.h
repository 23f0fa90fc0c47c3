/* Replays recorded trials under many criteria, to find where each trial would have stopped. */
#pragma once

#include "stopping/rules/curves.h"
#include "stopping/rules/rule.h"

/* The arrays hold doubles. */
typedef struct {
    GArray *windows_s, *epsilons; /* every measure is tried with every pair of these */
    bool by_bugs;                 /* also stop after each window without a new bug */
    GArray *budgets_s;
    GArray *worths_s;
    const Forecaster *forecaster; /* for the worths; NULL when there are none */
    const Rule *rule;             /* may be NULL */
} ReplayOptions;

/* One way of stopping: a measure at one window and epsilon, the forecast at one worth, a fixed
 * budget, or a tuned rule. */
typedef struct {
    const char *label; /* the measure's name, "bugs", "budget", "forecast" or "rule" */
    Criterion criterion;
    Criterion *by_trial; /* a rule's criteria; else NULL */
    const Tick **stops;  /* for each trial; NULL where it lacks the measure */
} Strategy;

typedef struct {
    const GPtrArray *trials;
    const ReplayOptions *options;
    GArray *strategies;
} Replay;

/* Borrows both arguments. Strategies that apply to no trial are left out. */
Replay *replay_new(const GPtrArray *trials, const ReplayOptions *options);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

static inline const Strategy *replay_strategy(const Replay *replay, size_t index)
{
    return &g_array_index(replay->strategies, Strategy, index);
}

/* The rule's strategy, and that of the first worth; NULL when there is none. */
const Strategy *replay_rule_strategy(const Replay *replay);
const Strategy *replay_forecast_strategy(const Replay *replay);

/* False when there are only windows, and no trial is longer than the shortest of them. */
bool replay_can_stop_early(const Replay *replay);
/* The curves at the smallest epsilon, with their intervals. */
GArray *replay_curves(const Replay *replay, size_t jobs);
/* stops.csv */
GString *replay_table(const Replay *replay);

bool strategy_is_rule(const Strategy *strategy);
bool strategy_is_forecast(const Strategy *strategy);
const Criterion *strategy_criterion(const Strategy *strategy, size_t trial);
/* Its window, worth or budget; NaN for a rule. */
double strategy_setting_s(const Strategy *strategy);
