/* When to stop: one incremental state machine, for a recorded timeline and a growing one alike. */
#pragma once

#include "forecast/forecast.h"

enum {
    TERM_AGE,
    TERM_FLAT,
    TERM_BUGS,
    N_RATE_TERMS
};

/* A fitted rate of new bugs, as the logarithm of its ratio to the rate that is worth fuzzing for:
 * `level`, plus each slope times its term. */
typedef struct {
    double unit_s; /* of the terms that are times; 0 when there is no such rate */
    double level, slopes[N_RATE_TERMS];
} BugRate;

/* Where a rule's "coverage" means functions. Rules of version 1 date from when vpfuzz had no edges.
 */
typedef enum {
    FUNCTIONS_NOWHERE,
    FUNCTIONS_IN_OWN_TRIALS,
    FUNCTIONS_EVERYWHERE
} CoverageByFunctions;

/* Green Fuzzing, Definition 3, and what tuned rules add to it. Each part is off at 0. */
typedef struct {
    Measure measure;
    double window_s, epsilon;
    double budget_s;       /* stop at this age even without saturation */
    double floor_window_s; /* never stop before coverage has saturated over this window */
    BugRate rate;          /* stop once it is not worth fuzzing for */
    CoverageByFunctions by_functions;
    bool watches_bugs; /* in place of the measure */
    double worth_s;    /* stop once `forecaster` expects the next bug to cost more CPU time */
    const Forecaster *forecaster;
} Criterion;

typedef struct {
    Criterion criterion;
    size_t next; /* the first sample not yet judged; once stopped, the last judged */
    size_t in_window, in_floor_window; /* how many samples lie at or before each window's start */
    size_t last_gain;                  /* the sample at which the measure last grew */
    Past past;
    bool floor_passed, stopped;
    bool is_not_worth_it; /* the forecast stopped it */
} Stopper;

/* The measure that it really watches in this trial. */
Measure criterion_measure(const Criterion *criterion, const Trial *trial);
/* Does the trial record what it needs? */
bool criterion_applies(const Criterion *criterion, const Trial *trial);
bool criterion_uses_edges(const Criterion *criterion, const Trial *trial);
/* Makes it watch edges wherever it watched functions. False if it watched none. */
bool criterion_switch_to_edges(Criterion *criterion);

/* Judges the samples that are new since the last call; true once it is time to stop. */
bool stopper_advance(Stopper *stopper, const Trial *trial);
/* The sample at which a finished trial stops: its last, if the criterion is never met. */
const Tick *criterion_stop(const Criterion *criterion, const Trial *trial);
/* The logarithms of the age and of the time since the measure last grew, and the bugs so far. */
void rate_terms(const Tick *now, const Tick *last_gain, double unit_s, double terms[N_RATE_TERMS]);
