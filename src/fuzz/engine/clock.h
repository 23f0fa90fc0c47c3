/* Measures a campaign's age: the time in which its fuzzer was seen to run. */
#pragma once

#include "base/error.h"

/* The clock must be advanced about this often: at first, and once the fuzzer has settled. */
#define CLOCK_TICK_S 0.1
#define CLOCK_LONGEST_TICK_S 0.5

/* The fuzzer's signs of life at one moment. */
typedef struct {
    double activity; /* grows whenever it is seen to have run inputs */
    double cpu_s;
    bool is_paused;
    bool is_coarse;       /* it counts its inputs only now and then, so CPU time must stand in */
    guint64 edge_updates; /* grows whenever its edges are known to be up to date */
} Heartbeat;

typedef struct {
    double age_s;
    double idle_s;  /* since the last input, or the start */
    double quiet_s; /* without a sign of life, and not yet counted */
    double last_s;
    double tick_s; /* after which the next step is meant to come */
    guint64 steps_with_inputs;
    Heartbeat last;
} RunClock;

void run_clock_advance(RunClock *clock, double now_s, Heartbeat heartbeat);
/* To the millisecond, as the files hold it. */
double run_clock_age_s(const RunClock *clock);
