/* When to stop: one incremental state machine, for a recorded timeline and a growing one alike. */
#pragma once

#include "stopping/forecast/forecast.h"

/* What a fitted rate of new bugs depends on. */
enum {
    TERM_AGE,  /* the logarithm of the trial's age */
    TERM_FLAT, /* the logarithm of the time since the measure last grew */
    TERM_BUGS, /* the bugs so far */
    N_RATE_TERMS
};

/* A fitted rate of new bugs. `level` plus each slope times its term is the logarithm of the rate's
 * ratio to a threshold, the lowest rate that is worth fuzzing for. */
typedef struct {
    double unit_s; /* of the terms that are times; 0 when there is no such rate */
    double level, slopes[N_RATE_TERMS];
} BugRate;

/* In which trials the measure "coverage" means covered functions. */
typedef enum {
    FUNCTIONS_NOWHERE,
    FUNCTIONS_IN_OWN_TRIALS,
    FUNCTIONS_EVERYWHERE
} CoverageByFunctions;

/* The first three fields are the triple (S, delta, epsilon) of Green Fuzzing, Definition 3.
 * The others are ours, and each of them is off at 0. */
typedef struct {
    /* The proxy measure S (Definition 1). MEASURE_VULNERABLE is the coverage of potentially
     * vulnerable code (Definition 4), by functions. We use only that fraction's numerator, so that
     * epsilon counts functions, as it does in the paper's evaluation (section 4.3.6). */
    Measure measure;
    double window_s; /* the saturation window (Definition 2); 0 turns saturation off */
    double epsilon;  /* how much the measure may grow within the window */

    double budget_s;       /* stop at this age even without saturation */
    double floor_window_s; /* never stop before coverage has saturated over this window */
    BugRate rate;          /* stop once it is below its threshold */
    CoverageByFunctions by_functions;
    bool watches_bugs; /* in place of the measure */
    double worth_s;    /* stop once `forecaster` expects the next bug to cost more CPU time */
    const Forecaster *forecaster;
} Criterion;

/* A criterion's progress through one trial. All but `criterion` start from zero. */
typedef struct {
    Criterion criterion;
    size_t next; /* the first sample not yet judged; once stopped, the last judged */
    /* How many samples lie at or before the start of each window. */
    size_t before_window, before_floor_window;
    size_t last_gain; /* the sample at which the measure last grew */
    Past past;
    bool floor_passed, stopped;
    bool stopped_by_forecast; /* the forecast stopped it */
} Stopper;

/* The measure that it watches in this trial, where "coverage" may mean functions. */
Measure criterion_measure(const Criterion *criterion, const Trial *trial);
/* Does the trial record what it needs? */
bool criterion_applies(const Criterion *criterion, const Trial *trial);
bool criterion_uses_edges(const Criterion *criterion, const Trial *trial);
/* Makes it watch edges wherever it watched functions. False if it watched none. */
bool criterion_switch_to_edges(Criterion *criterion);
/* "coverage up by at most 2 in 4h, or at 12h" */
char *criterion_text(const Criterion *criterion);

/* Judges the samples that are new since the last call; true once it is time to stop. */
bool stopper_advance(Stopper *stopper, const Trial *trial);
/* The sample at which a finished trial stops: its last, if the criterion is never met. */
const Tick *criterion_stop(const Criterion *criterion, const Trial *trial);

/* `last_gain` is the sample at which the measure last grew. */
void bug_rate_terms(const Tick *now, const Tick *last_gain, double unit_s,
                    double terms[N_RATE_TERMS]);
