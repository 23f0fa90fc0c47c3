/* Ways of stopping compared at equal cost. At one window, whichever measure stops first looks best
 * on time and worst on bugs; only the whole curve of bugs against time tells them apart. */
#pragma once

#include "stopping/rules/criterion.h"

#define DEFAULT_KEEP 0.9

enum {
    N_KEEP_STEPS = 100
};

typedef struct {
    double mean_s;    /* of a trial */
    double kept;      /* the share of all trials' bugs together */
    double setting_s; /* the window, worth or budget */
} CostPoint;

typedef struct {
    const char *label; /* a measure's name, "forecast", "budget" or "hindsight" */
    GArray *points;    /* CostPoint: each keeps more than the one before, and costs more */
    /* The 95% interval of the time that keeps 1% to 100%; NaN when trials cannot be resampled. */
    double low_s[N_KEEP_STEPS], high_s[N_KEEP_STEPS];
} Curve;

typedef struct {
    double epsilon;
    bool with_intervals;
    const Forecaster *forecaster; /* may be NULL */
    size_t jobs;
} CurveOptions;

/* A curve for each measure that all the trials with known bugs have, then the forecast's, the
 * budget's and hindsight's. Empty when no trial is known to have found a bug. */
GArray *curves_new(const GPtrArray *trials, const CurveOptions *options);
const Curve *curves_budget(const GArray *curves);
/* The measure's or forecast's curve that keeps this share in the least time. The budget's, if there
 * is no such curve. */
const Curve *curves_cheapest(const GArray *curves, double kept);
/* The least time that keeps this share, interpolated between the neighbouring points. Its setting
 * is that of the dearer neighbour. */
CostPoint curve_at(const Curve *curve, double kept);
/* curves.csv */
GString *curves_table(const GArray *curves);

/* `stops` has one sample for each trial, or NULL where the trial runs to its end. */

/* Where the stops would lie on a curve. */
CostPoint cost_of_stops(const GPtrArray *trials, const Tick *const *stops);
/* The same for `count` trials from `first`. */
CostPoint cost_of_some_stops(const GPtrArray *trials, const Tick *const *stops, size_t first,
                             size_t count);
/* Of all trials together, against running to their ends. */
double cpu_saved_s(const GPtrArray *trials, const Tick *const *stops);
