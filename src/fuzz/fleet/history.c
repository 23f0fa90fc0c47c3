#include "fuzz/fleet/history.h"

/* Of older samples whose ages are closer than this ratio, one is enough. */
#define THINNING_RATIO 1.05
#define LAST_QUARTER_START 0.75
#define LEAST_GROWTH_RATIO 1.01

Tick history_tick(double age_s, double bugs, double edges)
{
    Tick tick = tick_at(age_s);
    tick.bugs = bugs;
    tick.values[MEASURE_COVERAGE] = edges;
    return tick;
}

Tick history_last(const Trial *history)
{
    return history->samples->len ? *trial_end(history) : history_tick(0, 0, 0);
}

static bool last_adds_little(const Trial *history)
{
    size_t count = history->samples->len;
    if (count <= 2)
        return false;

    const Tick *last = trial_sample(history, count - 1);
    const Tick *before = trial_sample(history, count - 2);
    return last->bugs == before->bugs && last->time_s < THINNING_RATIO * before->time_s;
}

void history_add(Trial *history, Tick tick, bool may_thin)
{
    if (may_thin && last_adds_little(history))
        g_array_set_size(history->samples, history->samples->len - 1);
    g_array_append_val(history->samples, tick);
}

bool history_still_grows(const Trial *history)
{
    if (!history->samples->len)
        return false;

    const Tick *last = trial_end(history);
    gssize before = MAX(trial_sample_before(history, LAST_QUARTER_START * last->time_s), 0);
    return last->values[MEASURE_COVERAGE] >
           LEAST_GROWTH_RATIO * trial_sample(history, before)->values[MEASURE_COVERAGE];
}
