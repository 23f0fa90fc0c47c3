/* Learns from past trials the rule that keeps a share of their bugs in the least time. */
#pragma once

#include "stopping/rules/rule.h"
#include "stopping/rules/tune_options.h"

/* The folds of cross-validation: the trials at even positions, and those at odd ones. */
enum {
    N_HALVES = 2
};

/* `trials` are sorted, know their bugs, and have a measure in common. */
Rule *tune_rule(const GPtrArray *trials, const TuneOptions *options);
/* Where each trial stops under the rule. */
const Tick **tune_stops(const GPtrArray *trials, const Rule *rule);

/* Every other trial, from the first (0) or the second (1). The list borrows them. */
GPtrArray *tune_half(const GPtrArray *trials, size_t half);
/* Two-fold cross-validation: tunes on each half, and returns where each trial stops under the rule
 * of the other half. NULL with fewer than two trials.
 * Both lists hold all the trials, as measured for tuning on the even half and on the odd one. */
const Tick **tune_held_out(const GPtrArray *for_even, const GPtrArray *for_odd,
                           const TuneOptions *options);

/* The baseline of a rule that knows each subject: the mean time in which a budget for each subject
 * keeps this share of the bugs. */
double tune_budgets_time_s(const GPtrArray *trials, double kept, bool is_held_out, size_t jobs);
