#include "stopping/rules/intervals.h"

#include <math.h>

static void add_intervals(GArray *intervals, const Trial *trial, size_t subject)
{
    for (size_t i = 1; i < trial_recorded(trial); i++) {
        const Tick *start = trial_sample(trial, i - 1);
        const Tick *end = trial_sample(trial, i);

        SampleInterval interval = {.subject = subject,
                                   .start = start,
                                   .end = end,
                                   .is_first = i == 1,
                                   .new_bugs = fmax(end->bugs, 0) - fmax(start->bugs, 0)};
        g_array_append_val(intervals, interval);
    }
}

GArray *intervals_list(const GPtrArray *trials)
{
    GArray *intervals = g_array_new(false, false, sizeof(SampleInterval));
    size_t subject = 0;

    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        for (size_t i = first; i < first + count; i++)
            add_intervals(intervals, trials->pdata[i], subject);
        subject++;
    }
    return intervals;
}
