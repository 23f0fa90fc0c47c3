/* The whole job of tuning: from loaded campaigns to a rule, and to how well that rule does. */
#pragma once

#include "stopping/rules/evaluate.h"
#include "stopping/rules/tune.h"
#include "stopping/timeline/campaigns.h"

typedef struct {
    const Campaigns *campaigns;
    const GPtrArray *paths; /* that they were loaded from */
    BugRule bug_rule;       /* that they were loaded with */
    /* The path of their predictions, if the cutoffs were chosen from the bugs; else NULL. */
    const char *refit_cutoffs_from;
    double length_s; /* as for completion_plan */
    TuneOptions options;
} TuningInput;

typedef struct {
    const TuningInput *input;
    GPtrArray *trials; /* those that know their bugs, completed */
    Rule *rule;

    /* The rest is set by tuning_evaluate. */
    const Tick **stops;
    const Tick **held_out_stops; /* NULL with only one trial */
    /* Each is set if it has stops, and some trial found a bug. */
    Evaluation in_sample, held_out;
    /* The trials as measured for tuning on each half. The held-out stops point into them. */
    GPtrArray *trials_for_half[N_HALVES];
    double lowest_cutoffs[N_HALVES]; /* that each half chose; NaN when it chose none */
} Tuning;

/* Tunes the rule. Borrows `input`. */
Tuning *tuning_new(const TuningInput *input, GPtrArray *warnings, GError **error);
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)

/* Replays the rule on its own trials, and cross-validates the tuning. */
bool tuning_evaluate(Tuning *tuning, GError **error);
