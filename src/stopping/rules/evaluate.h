/* Judges a way of stopping against fixed budgets that keep as many bugs. */
#pragma once

#include "stopping/rules/replay.h"

typedef struct {
    CostPoint cost;
    double budget_s;     /* the mean time in which fixed budgets keep as many bugs */
    bool is_per_subject; /* each subject has a budget of its own */
} Evaluation;

/* Against a budget for each subject. With `is_held_out`, those budgets too are tuned on one half of
 * the trials and replayed on the other. The trials are sorted, and know their bugs. */
Evaluation evaluate_stops(const GPtrArray *trials, const Tick *const *stops, bool is_held_out,
                          size_t jobs);
/* Against one budget for all, from the replay's curves. A rule that knows some of the subjects is
 * judged against a budget for each subject, since those know as much. */
Evaluation evaluate_strategy(const Replay *replay, const Strategy *strategy, const GArray *curves,
                             size_t jobs);
/* Does it take so nearly as long as the budgets that any gain is within chance? */
bool evaluation_shows_no_gain(const Evaluation *evaluation);

/* The strategy to report a saving for: the rule or the first worth, which the user chose; else the
 * one that saves most and keeps the share `keep` of the bugs. NULL when none keeps it. */
const Strategy *evaluate_main_strategy(const Replay *replay, double keep);
