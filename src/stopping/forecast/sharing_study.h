/* The steps around the replay of a shared budget: its trials, its forecasts and its results. */
#pragma once

#include "stopping/forecast/sharing_replay.h"

/* The forecast's policy against the equal split. */
typedef struct {
    /* At the end of the budget, for each policy. */
    double bugs[N_POLICIES], subjects_with_bug[N_POLICIES];
    /* The share of the budget after which each policy has the equal split's bugs; NaN for never.
     * The equal split itself may have had its last bug long before its end. */
    double budget_needed[N_POLICIES];
    double saved_s; /* the difference of those, as the CPU time of one fleet */
} SharingGain;

/* Those of the sorted trials that name their bugs, borrowed. NULL unless they have two or more
 * subjects. */
GPtrArray *sharing_study_trials(const GPtrArray *trials);
/* Leave-one-subject-out: maps each subject to a Forecaster that is fitted on all the others. */
GHashTable *sharing_study_leave_out(const GPtrArray *trials, GError **error);

/* `each_s` is the budget for each subject. */
SharingGain sharing_study_gain(const SharingOutcome *outcome, double each_s);
/* sharing.csv */
GString *sharing_study_table(const SharingOutcome *outcome, double each_s);
