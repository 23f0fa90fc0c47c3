#include "stop/criterion.h"

#include <math.h>

/* Times with fractions do not subtract exactly. */
#define TIME_SLACK_S 1e-6

/* Compares with the latest sample at or before the window's start; time 0 is no sample. */
static bool is_saturated(const Trial *trial, const Tick *now, Measure measure, double window_s,
                         double epsilon, size_t *before)
{
    while (trial_sample(trial, *before) < now &&
           trial_sample(trial, *before)->time_s <= now->time_s - window_s + TIME_SLACK_S)
        ++*before;
    return *before > 0 &&
           now->values[measure] - trial_sample(trial, *before - 1)->values[measure] <= epsilon;
}

static bool judge(Stopper *stopper, const Trial *trial, const Tick *now)
{
    const Criterion *c = &stopper->criterion;
    if (c->floor_window_s > 0 && !stopper->floor_passed) {
        Measure coverage =
            isnan(now->values[MEASURE_COVERAGE]) ? MEASURE_FUNCTIONS : MEASURE_COVERAGE;
        if (!(stopper->floor_passed = is_saturated(trial, now, coverage, c->floor_window_s, 0,
                                                   &stopper->in_floor_window)))
            return false;
    }
    if (now->time_s + TIME_SLACK_S < trial->min_time_s)
        return false;
    return (c->budget_s > 0 && now->time_s + TIME_SLACK_S >= c->budget_s) ||
           is_saturated(trial, now, c->measure, MAX(c->window_s, c->window_share * now->time_s),
                        MAX(c->epsilon, c->epsilon_share * now->values[c->measure]),
                        &stopper->in_window);
}

bool stopper_advance(Stopper *stopper, const Trial *trial)
{
    while (!stopper->stopped && stopper->next < trial->samples->len)
        if (!(stopper->stopped = judge(stopper, trial, trial_sample(trial, stopper->next))))
            stopper->next++;
    return stopper->stopped;
}

const Tick *criterion_stop(const Criterion *criterion, const Trial *trial)
{
    Stopper stopper = {.criterion = *criterion};
    return stopper_advance(&stopper, trial) ? trial_sample(trial, stopper.next) : trial_end(trial);
}
