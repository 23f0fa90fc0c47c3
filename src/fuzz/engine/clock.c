#include "fuzz/engine/clock.h"

#include <math.h>

/* If a step is later, we were frozen ourselves, and do not know what happened. */
#define LONGEST_DELAY_S 0.4
/* A harness may wait this long for a file or a timer, and still be running. */
#define LONGEST_QUIET_S 1.0

void run_clock_advance(RunClock *clock, double now_s, Heartbeat heartbeat)
{
    double step_s = now_s - clock->last_s;
    if (step_s > MAX(clock->tick_s, CLOCK_TICK_S) + LONGEST_DELAY_S)
        step_s = CLOCK_TICK_S;

    bool has_begun = heartbeat.activity > 0;
    bool has_used_cpu = heartbeat.cpu_s > clock->last.cpu_s;
    bool has_uncounted_inputs = heartbeat.is_coarse && has_begun && has_used_cpu;
    bool has_new_inputs = heartbeat.activity > clock->last.activity || has_uncounted_inputs;
    bool has_worked = has_new_inputs || has_used_cpu;

    if (has_new_inputs) {
        clock->steps_with_inputs++;
        clock->idle_s = 0;
    } else {
        clock->idle_s += step_s;
    }
    clock->last_s = now_s;
    clock->last = heartbeat;

    /* No quiet time next to a pause, or before the first input, is ever counted. */
    if (heartbeat.is_paused || !has_begun) {
        clock->quiet_s = INFINITY;
        return;
    }
    if (!has_worked) {
        clock->quiet_s += step_s;
        return;
    }

    if (clock->quiet_s <= LONGEST_QUIET_S)
        clock->age_s += clock->quiet_s;
    clock->age_s += step_s;
    clock->quiet_s = 0;
}

double run_clock_age_s(const RunClock *clock)
{
    return round(clock->age_s * 1e3) / 1e3;
}
