/* How many new bugs more fuzzing will find. They come at a rate of about k / age, so each doubling
 * of the CPU time brings about as many as the last. A fitted model gives k from the past. */
#pragma once

#include "forecast/past.h"

enum {
    FORECAST_LEVEL,
    FORECAST_RECENT_BUGS,
    FORECAST_EDGE_GROWTH,
    N_FORECAST_TERMS
};

typedef struct {
    /* Of the logarithm of the bugs in a doubling. */
    double with_edges[N_FORECAST_TERMS], without_edges[N_FORECAST_TERMS];
    /* The size of their negative binomial is `size` times their number to the `size_power`. */
    double size, size_power;
    double youngest_s, oldest_s, most_bugs; /* of the campaigns that it was fitted on */
} Forecaster;

typedef struct {
    double age_s, ahead_s;
    double expected_bugs, low, high; /* the last two bound 90% */
    double chance_of_bug;
    double next_bug_s; /* the CPU time that one costs now */
} Forecast;

/* None has a unit, so that one fit serves minutes and weeks. */
void forecast_terms(const Past *past, double terms[N_FORECAST_TERMS]);
double forecast_bugs_a_doubling(const Forecaster *forecaster, const Past *past);
double forecast_next_bug_s(const Forecaster *forecaster, const Past *past);
Forecast forecast_ahead(const Forecaster *forecaster, const Past *past, double ahead_s);

/* Is the next bug expected to cost more than it is worth? Never in a campaign's start. */
bool forecast_says_stop(const Forecaster *forecaster, const Past *past, double worth_s);
/* How the campaign differs from those that were fitted on, or NULL. */
char *forecast_caveat(const Forecaster *forecaster, const Past *past);
