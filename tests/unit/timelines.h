/* Small trials for the tests of stopping, sampled every 10 s. */
#pragma once

#include "stopping/timeline/trial.h"

#include <math.h>

#define STEP_S 10

static inline GPtrArray *trials_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
}

/* `bugs` and `coverage` have a digit for each sample. Without `coverage`, none is recorded. */
static inline Trial *add_trial(GPtrArray *trials, const char *subject, const char *bugs,
                               const char *coverage)
{
    Trial *trial = trial_new(subject, "fuzzer", "trial");
    g_ptr_array_add(trials, trial);

    for (size_t i = 0; bugs[i]; i++) {
        Tick tick = tick_at(STEP_S * (i + 1.0));
        tick.bugs = g_ascii_digit_value(bugs[i]);
        tick.values[MEASURE_CRASHES] = tick.bugs;
        if (coverage)
            tick.values[MEASURE_COVERAGE] = g_ascii_digit_value(coverage[i]);
        g_array_append_val(trial->samples, tick);
    }
    return trial;
}

static inline Tick *tick_of(Trial *trial, size_t index)
{
    return &g_array_index(trial->samples, Tick, index);
}
