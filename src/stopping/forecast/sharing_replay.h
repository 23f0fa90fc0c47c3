/* What a policy would have found, had recorded trials of different subjects been one fleet. */
#pragma once

#include "stopping/forecast/sharing.h"

#define SHARING_STEPS 100

/* After each step of the budget: summed over subjects, and averaged over the fleets. */
typedef struct {
    double bugs[SHARING_STEPS], subjects_with_bug[SHARING_STEPS];
} SharingCurve;

typedef struct {
    double each_s; /* the budget, as CPU time for each subject */
    size_t repeats;
    guint64 seed;
    const Forecaster *forecaster;
    /* From a subject to the Forecaster that it has in place of `forecaster`; may be NULL. */
    GHashTable *own_forecasters;
} SharingOptions;

typedef struct {
    SharingCurve curves[N_POLICIES];
    double fleets;
    double subjects;      /* in a fleet, on average */
    size_t out_of_trials; /* replays whose trials ended before their budget did */
} SharingOutcome;

/* The trials are sorted, and name their bugs. Each experiment and fuzzer is one fleet. */
SharingOutcome sharing_replay(const GPtrArray *trials, const SharingOptions *options);

/* The share of the budget after which a curve has this many bugs, or NaN if it never does. */
double sharing_budget_for(const SharingCurve *curve, double bugs);
