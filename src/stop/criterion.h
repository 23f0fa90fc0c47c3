/* When to stop: one incremental state machine, for a recorded timeline and a growing one alike. */
#pragma once

#include "campaign/trial.h"

/* Green Fuzzing, Definition 3, and what tuned rules add to it. The additions are off at 0. */
typedef struct {
    Measure measure;
    double window_s, epsilon;
    double window_share;   /* the window is at least this share of the campaign's age */
    double epsilon_share;  /* epsilon is at least this share of the measure */
    double budget_s;       /* stop at this age even without saturation */
    double floor_window_s; /* never stop before coverage has saturated over this window */
} Criterion;

typedef struct {
    Criterion criterion;
    size_t next; /* the first sample not yet judged; once stopped, the last judged */
    size_t in_window, in_floor_window; /* how many samples lie at or before each window's start */
    bool floor_passed, stopped;
} Stopper;

/* Judges the samples that are new since the last call; true once it is time to stop. */
bool stopper_advance(Stopper *stopper, const Trial *trial);
/* The sample at which a finished trial stops: its last, if the criterion is never met. */
const Tick *criterion_stop(const Criterion *criterion, const Trial *trial);
