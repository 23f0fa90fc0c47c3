/* A forecast for each of many recorded trials, as they stood at one age. */
#pragma once

#include "stopping/forecast/forecast.h"

typedef struct {
    const Trial *trial;
    double bugs; /* by that age; NaN when its crashes cannot be told apart */
    Forecast forecast;
    bool has_caveat;
} TrialForecast;

typedef struct {
    GArray *rows;                  /* TrialForecast */
    double ahead_s, expected_bugs; /* sums over the rows */
    GHashTable *caveats;           /* a tally of the rows' caveats */
    /* How many trials were left out, and why. */
    size_t too_short, without_crashes;
} TrialForecasts;

/* Both times are CPU time. `at_s` NaN takes each trial at its end, and `ahead_s` NaN looks as far
 * ahead as the trial is old. Borrows the trials. */
TrialForecasts *trial_forecasts_new(const Forecaster *forecaster, const GPtrArray *trials,
                                    double at_s, double ahead_s);
void trial_forecasts_free(TrialForecasts *forecasts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialForecasts, trial_forecasts_free)

/* forecast.csv */
GString *trial_forecasts_table(const TrialForecasts *forecasts);
