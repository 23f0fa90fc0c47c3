/* The summary of a campaign's history from which the forecast is made, updated sample by sample. */
#pragma once

#include "stopping/timeline/trial.h"

/* Starts as all zeroes. Ages are in CPU time. */
typedef struct {
    size_t samples; /* how many it has taken in */
    double age_s;
    double bugs;
    /* The sum, over the bugs, of the square root of the age at which each was found. */
    double root_age_sum;
    /* The share of the edges that were found in the last quarter of the age; NaN if unknown. */
    double edge_growth;
    size_t samples_before_last_quarter;
} Past;

/* CPU time where it was recorded; otherwise the trial is taken to have run on one core. */
double tick_age_s(const Tick *tick);
/* Does the trial say when it crashed, or that it never did? */
bool past_is_known(const Trial *trial);

/* Takes in the trial's next sample. */
void past_advance(Past *past, const Trial *trial);
/* Takes in all its samples up to this age. */
Past past_at(const Trial *trial, double age_s);

/* The bugs so far, with older ones counting less: each weighs sqrt(age when found / age now). */
double past_recent_bugs(const Past *past);
