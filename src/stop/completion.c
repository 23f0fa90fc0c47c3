#include "stop/completion.h"

#include "stats/poisson.h"

#include <math.h>

#define HOUR_S 3600
/* A trial that ran this share of its plan counts as whole. */
#define WHOLE_SHARE 0.9
/* A rate is not trusted further than this many times the longest trial, unless the user asks. */
#define FARTHEST_REACH 4
#define MAX_ADDED_SAMPLES 200
/* Before any data, each doubling of the age brings as many bugs as the last. */
#define USUAL_POWER (-1.0)

enum {
    SHARED_LEVEL,
    SHARED_POWER,
    N_SHARED
};

/* The time to the first sample is left out, since the seeds' own bugs come then. */
static void add_rows(GArray *rows, const Trial *trial, size_t subject)
{
    for (size_t i = 1; i < trial_recorded(trial); i++) {
        const Tick *before = trial_sample(trial, i - 1), *now = trial_sample(trial, i);
        PoissonRow row = {.columns = {SHARED_LEVEL, SHARED_POWER, N_SHARED + subject},
                          .values = {1, log(sqrt(before->time_s * now->time_s) / HOUR_S), 1},
                          .exposure = (now->time_s - before->time_s) / HOUR_S,
                          .count = fmax(now->bugs, 0) - fmax(before->bugs, 0)};
        g_array_append_val(rows, row);
    }
}

GArray *power_laws_fit(const GPtrArray *trials)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(PoissonRow));
    size_t subjects = 0;
    for (size_t first = 0, count; first < trials->len; first += count, subjects++) {
        count = trials_group_size(trials, first, false);
        for (size_t i = first; i < first + count; i++)
            add_rows(rows, trials->pdata[i], subjects);
    }

    g_autofree double *weights = g_new0(double, N_SHARED + subjects);
    weights[SHARED_POWER] = USUAL_POWER;
    poisson_fit(rows, weights, N_SHARED + subjects);

    GArray *laws = g_array_new(false, false, sizeof(PowerLaw));
    for (size_t i = 0; i < subjects; i++) {
        PowerLaw law = {.at_one_hour = exp(weights[SHARED_LEVEL] + weights[N_SHARED + i]),
                        .power = weights[SHARED_POWER]};
        g_array_append_val(laws, law);
    }
    return laws;
}

void completion_plan(const GPtrArray *trials, double length_s)
{
    for (size_t first = 0, count; first < trials->len; first += count) {
        Trial **group = (Trial **)trials->pdata + first;
        double longest_s = 0, meant_s = 0;
        count = trials_group_size(trials, first, false);
        for (size_t i = 0; i < count; i++) {
            longest_s = MAX(longest_s, trial_end(group[i])->time_s);
            meant_s = MAX(meant_s, group[i]->planned_s);
        }

        double usual_s = CLAMP(meant_s, longest_s, FARTHEST_REACH * longest_s);
        for (size_t i = 0; i < count; i++)
            group[i]->planned_s = isnan(length_s) ? usual_s : length_s;
    }
}

static void extend(Trial *trial, PowerLaw law)
{
    Tick tick = *trial_end(trial);
    double step_s =
        MAX(trial_interval_s(trial), (trial->planned_s - tick.time_s) / MAX_ADDED_SAMPLES);

    trial->recorded = trial->samples->len;
    while (tick.time_s < trial->planned_s) {
        double before_s = tick.time_s;
        tick.time_s = MIN(tick.time_s + step_s, trial->planned_s);
        tick.cpu_s *= tick.time_s / before_s;
        tick.inputs *= tick.time_s / before_s;

        /* A rate that grows is not carried on. */
        double hours = law.power > 0 ? trial_sample(trial, trial->recorded - 1)->time_s / HOUR_S
                                     : sqrt(before_s * tick.time_s) / HOUR_S;
        tick.bugs += law.at_one_hour * pow(hours, law.power) * (tick.time_s - before_s) / HOUR_S;
        g_array_append_val(trial->samples, tick);
    }
}

GPtrArray *completion_apply(const GPtrArray *trials)
{
    GPtrArray *completed = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_autoptr(GArray) laws = NULL;

    for (size_t first = 0, count, subject = 0; first < trials->len; first += count, subject++) {
        count = trials_group_size(trials, first, false);
        for (size_t i = first; i < first + count; i++) {
            Trial *copy = trial_copy_recorded(trials->pdata[i]);
            g_ptr_array_add(completed, copy);
            if (trial_end(copy)->time_s >= WHOLE_SHARE * copy->planned_s)
                continue;

            if (!laws)
                laws = power_laws_fit(trials);
            extend(copy, g_array_index(laws, PowerLaw, subject));
        }
    }
    return completed;
}

size_t completion_count(const GPtrArray *completed)
{
    size_t count = 0;
    for (guint i = 0; i < completed->len; i++)
        count += ((Trial *)completed->pdata[i])->recorded > 0;
    return count;
}
