#include "stopping/rules/completion.h"

#include "stats/poisson.h"
#include "stopping/rules/intervals.h"

#include <math.h>

#define HOUR_S 3600
/* A trial that ran this share of its plan counts as whole. */
#define WHOLE_SHARE 0.9
/* A rate is not trusted further than this many times the longest trial, unless the user asks. */
#define MAX_EXTRAPOLATION 4
#define MAX_ADDED_SAMPLES 200
/* Before any data, each doubling of the age brings as many bugs as the last. */
#define PRIOR_POWER (-1.0)

/* The regression's columns. After these, each subject has one for its own level. */
enum {
    SHARED_LEVEL,
    SHARED_POWER,
    N_SHARED
};

/* The age that stands for an interval: the geometric mean of its ends. */
static double middle_age_hours(double start_s, double end_s)
{
    return sqrt(start_s * end_s) / HOUR_S;
}

static GArray *list_rows(const GPtrArray *trials)
{
    g_autoptr(GArray) intervals = intervals_list(trials);
    GArray *rows = g_array_new(false, false, sizeof(PoissonRow));

    for (guint i = 0; i < intervals->len; i++) {
        const SampleInterval *interval = &g_array_index(intervals, SampleInterval, i);
        double start_s = interval->start->time_s;
        double end_s = interval->end->time_s;

        PoissonRow row = {.columns = {SHARED_LEVEL, SHARED_POWER, N_SHARED + interval->subject},
                          .values = {1, log(middle_age_hours(start_s, end_s)), 1},
                          .exposure = (end_s - start_s) / HOUR_S,
                          .count = interval->new_bugs};
        g_array_append_val(rows, row);
    }
    return rows;
}

/* A Poisson regression of new bugs on the logarithm of the age. All subjects share the power. */
GArray *power_laws_fit(const GPtrArray *trials)
{
    g_autoptr(GArray) rows = list_rows(trials);
    size_t subjects = 0;
    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false))
        subjects++;

    g_autofree double *weights = g_new0(double, N_SHARED + subjects);
    weights[SHARED_POWER] = PRIOR_POWER;
    poisson_fit(rows, weights, N_SHARED + subjects);

    GArray *laws = g_array_new(false, false, sizeof(PowerLaw));
    for (size_t i = 0; i < subjects; i++) {
        PowerLaw law = {.at_one_hour = exp(weights[SHARED_LEVEL] + weights[N_SHARED + i]),
                        .power = weights[SHARED_POWER]};
        g_array_append_val(laws, law);
    }
    return laws;
}

/* How long one subject's trials ran, or were meant to. */
static double usual_length_s(const GPtrArray *trials, size_t first, size_t count)
{
    double longest_s = 0;
    double planned_s = 0;
    for (size_t i = first; i < first + count; i++) {
        const Trial *trial = trials->pdata[i];
        longest_s = MAX(longest_s, trial_end(trial)->time_s);
        planned_s = MAX(planned_s, trial->planned_s);
    }

    return CLAMP(planned_s, longest_s, MAX_EXTRAPOLATION * longest_s);
}

void completion_plan(const GPtrArray *trials, double length_s)
{
    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        double planned_s = isnan(length_s) ? usual_length_s(trials, first, count) : length_s;

        for (size_t i = first; i < first + count; i++) {
            Trial *trial = trials->pdata[i];
            trial->planned_s = planned_s;
        }
    }
}

static void extend_to_plan(Trial *trial, PowerLaw law)
{
    Tick tick = *trial_end(trial);
    double recorded_s = tick.time_s;
    double step_s =
        MAX(trial_interval_s(trial), (trial->planned_s - recorded_s) / MAX_ADDED_SAMPLES);

    trial->recorded = trial->samples->len;
    while (tick.time_s < trial->planned_s) {
        double before_s = tick.time_s;
        tick.time_s = MIN(tick.time_s + step_s, trial->planned_s);
        tick.cpu_s *= tick.time_s / before_s;
        tick.inputs *= tick.time_s / before_s;

        /* A rate that grows with age is held at its value at the end of the record. */
        double hours =
            law.power > 0 ? recorded_s / HOUR_S : middle_age_hours(before_s, tick.time_s);
        tick.bugs += law.at_one_hour * pow(hours, law.power) * (tick.time_s - before_s) / HOUR_S;
        g_array_append_val(trial->samples, tick);
    }
}

GPtrArray *completion_apply(const GPtrArray *trials)
{
    GPtrArray *completed = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_autoptr(GArray) laws = NULL;
    size_t subject = 0;

    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        for (size_t i = first; i < first + count; i++) {
            Trial *copy = trial_copy_recorded(trials->pdata[i]);
            g_ptr_array_add(completed, copy);
            if (trial_end(copy)->time_s >= WHOLE_SHARE * copy->planned_s)
                continue;

            if (!laws)
                laws = power_laws_fit(trials);
            extend_to_plan(copy, g_array_index(laws, PowerLaw, subject));
        }
        subject++;
    }
    return completed;
}

size_t completion_count(const GPtrArray *completed)
{
    size_t count = 0;

    for (guint i = 0; i < completed->len; i++) {
        const Trial *trial = completed->pdata[i];
        if (trial->recorded > 0)
            count++;
    }
    return count;
}
