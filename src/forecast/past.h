/* What a campaign's past says of its future, kept up sample by sample. */
#pragma once

#include "campaign/trial.h"

/* Start from zeroes. */
typedef struct {
    size_t samples; /* that it has taken in */
    double age_s;   /* in CPU time */
    double bugs;
    double root_sum; /* of the ages at which the bugs came */
    double
        edge_growth; /* the share of its edges that came in the last quarter of its age; or NaN */
    size_t before_quarter; /* how many samples lie before that quarter */
} Past;

/* CPU time where it was recorded; else the trial ran on one core. */
double tick_age_s(const Tick *tick);
/* Does the trial say when it crashed, or that it never did? */
bool past_is_known(const Trial *trial);

/* Takes in the trial's next sample. */
void past_advance(Past *past, const Trial *trial);
/* Takes in all its samples up to this age. */
Past past_at(const Trial *trial, double age_s);

/* The bugs so far, each weighted by the root of its age's share of the present one. */
double past_recent_bugs(const Past *past);
