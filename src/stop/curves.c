#include "stop/curves.h"

#include "base/parallel.h"
#include "base/table.h"
#include "stats/random.h"
#include "stats/summary.h"

#include <math.h>

#define N_SETTINGS 128
#define N_RESAMPLES 400
#define KEPT_SLACK 1e-9
/* In lengths of a trial. */
#define LEAST_WORTH 0.002
#define MOST_WORTH 200.0

enum {
    FAMILY_FORECAST = N_MEASURES,
    FAMILY_BUDGET,
    FAMILY_HINDSIGHT,
    N_FAMILIES
};

/* Where each trial stops under each setting of one way of stopping. */
typedef struct {
    int kind;
    double settings[N_SETTINGS];
    float *times, *bugs; /* setting by trial */
    Curve *curve;
} Family;

typedef struct {
    const GPtrArray *trials;
    Family *families;
    const CurveOptions *options;
} Comparison;

/* The best place to stop, knowing the whole timeline, when a bug is worth `worth_s` of fuzzing. */
static const Tick *hindsight_stop(const Trial *trial, double worth_s)
{
    const Tick *best = trial_sample(trial, 0);
    for (const Tick *tick = best; tick <= trial_end(trial); tick++)
        if ((tick->bugs - best->bugs) * worth_s >= tick->time_s - best->time_s || isnan(best->bugs))
            best = tick;
    return best;
}

static const char *family_label(int kind)
{
    static const char *const others[] = {"forecast", "budget", "hindsight"};
    return kind < N_MEASURES ? measure_names[kind] : others[kind - N_MEASURES];
}

/* Denser at the short end, where most bugs are found. */
static double family_setting(int kind, size_t step, double length_s)
{
    double share = (step + 1.0) / N_SETTINGS;
    if (kind == FAMILY_FORECAST)
        return length_s * LEAST_WORTH * pow(MOST_WORTH / LEAST_WORTH, share);
    return length_s * pow(share, 1.5);
}

static Criterion family_criterion(int kind, double setting, const CurveOptions *options)
{
    if (kind == FAMILY_FORECAST)
        return (Criterion){.worth_s = setting, .forecaster = options->forecaster};
    if (kind < N_MEASURES)
        return (Criterion){.measure = kind, .window_s = setting, .epsilon = options->epsilon};
    return (Criterion){.budget_s = setting};
}

static void fill_family(Family *family, const GPtrArray *trials, const CurveOptions *options)
{
    double length_s = trials_longest_s(trials);
    family->times = g_new(float, (size_t)N_SETTINGS * trials->len);
    family->bugs = g_new(float, (size_t)N_SETTINGS * trials->len);
    for (size_t s = 0; s < N_SETTINGS; s++) {
        double setting = family->settings[s] = family_setting(family->kind, s, length_s);
        Criterion criterion = family_criterion(family->kind, setting, options);
        for (guint t = 0; t < trials->len; t++) {
            const Tick *stop = family->kind == FAMILY_HINDSIGHT
                                   ? hindsight_stop(trials->pdata[t], setting)
                                   : criterion_stop(&criterion, trials->pdata[t]);
            family->times[s * trials->len + t] = stop->time_s;
            family->bugs[s * trials->len + t] = isnan(stop->bugs) ? 0 : stop->bugs;
        }
    }
}

/* `weights` says how often each trial counts. A larger setting never stops earlier, so the points
 * come in order. */
static GArray *family_points(const Family *family, const GPtrArray *trials, const double *weights)
{
    double all_bugs = 0;
    for (guint t = 0; t < trials->len; t++)
        all_bugs += weights[t] * trial_end(trials->pdata[t])->bugs;
    GArray *points = g_array_new(false, false, sizeof(CostPoint));
    for (size_t s = 0; s < N_SETTINGS; s++) {
        double time_s = 0, bugs = 0;
        for (guint t = 0; t < trials->len; t++) {
            time_s += weights[t] * family->times[s * trials->len + t];
            bugs += weights[t] * family->bugs[s * trials->len + t];
        }
        CostPoint point = {time_s / trials->len, all_bugs > 0 ? bugs / all_bugs : 1,
                           family->settings[s]};
        if (!points->len || point.kept > g_array_index(points, CostPoint, points->len - 1).kept)
            g_array_append_val(points, point);
    }
    return points;
}

/* Draws within each subject and fuzzer, since those were chosen and only the trials are chance. */
static bool resample(const GPtrArray *trials, gsl_rng *random, double *weights)
{
    bool varies = false;
    memset(weights, 0, trials->len * sizeof *weights);
    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, true);
        varies |= count > 1;
        for (size_t i = 0; i < count; i++)
            weights[first + random_below(random, count)]++;
    }
    return varies;
}

static void find_intervals(const Family *family, const GPtrArray *trials, double *weights)
{
    g_autofree double *times = g_new(double, (size_t)N_KEEP_STEPS *N_RESAMPLES);
    g_autoptr(gsl_rng) random = random_new(1, 0);
    for (size_t r = 0; r < N_RESAMPLES; r++) {
        if (!resample(trials, random, weights))
            return;
        g_autoptr(GArray) points = family_points(family, trials, weights);
        for (size_t k = 0; k < N_KEEP_STEPS; k++)
            times[k * N_RESAMPLES + r] =
                curve_at(&(Curve){.points = points}, (k + 1.0) / N_KEEP_STEPS).mean_s;
    }
    for (size_t k = 0; k < N_KEEP_STEPS; k++) {
        double *sorted = times + k * N_RESAMPLES;
        doubles_sort(sorted, N_RESAMPLES);
        family->curve->low_s[k] = sorted[N_RESAMPLES / 40];
        family->curve->high_s[k] = sorted[N_RESAMPLES - 1 - N_RESAMPLES / 40];
    }
}

static void trace_curve(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Comparison *c = data;
    Family *family = &c->families[index];
    fill_family(family, c->trials, c->options);
    g_autofree double *weights = g_new(double, c->trials->len);
    for (guint t = 0; t < c->trials->len; t++)
        weights[t] = 1;
    *family->curve = (Curve){.label = family_label(family->kind),
                             .points = family_points(family, c->trials, weights)};
    for (size_t k = 0; k < N_KEEP_STEPS; k++)
        family->curve->low_s[k] = family->curve->high_s[k] = NAN;
    if (c->options->with_intervals)
        find_intervals(family, c->trials, weights);
    g_free(family->times);
    g_free(family->bugs);
}

static void curve_clear(void *curve)
{
    g_array_unref(((Curve *)curve)->points);
}

GArray *curves_new(const GPtrArray *all_trials, const CurveOptions *options)
{
    GArray *curves = g_array_sized_new(false, true, sizeof(Curve), N_FAMILIES);
    g_array_set_clear_func(curves, curve_clear);
    g_autoptr(GPtrArray) trials = trials_knowing_bugs(all_trials);
    if (trials_bugs(trials, 0, trials->len) == 0)
        return curves;
    Family families[N_FAMILIES];
    for (int kind = 0; kind < N_FAMILIES; kind++) {
        if (kind < N_MEASURES && trials_having(trials, 0, trials->len, kind) < trials->len)
            continue;
        if (kind == FAMILY_FORECAST && !options->forecaster)
            continue;

        families[curves->len] =
            (Family){.kind = kind, .curve = &g_array_index(curves, Curve, curves->len)};
        g_array_set_size(curves, curves->len + 1);
    }
    parallel_for("Tracing curves", curves->len, options->jobs, trace_curve,
                 &(Comparison){.trials = trials, .families = families, .options = options});
    return curves;
}

const Curve *curves_budget(const GArray *curves)
{
    return &g_array_index(curves, Curve, curves->len - 2);
}

CostPoint curve_at(const Curve *curve, double kept)
{
    const CostPoint *first = (CostPoint *)curve->points->data, *point = first;
    while (point + 1 < first + curve->points->len && point->kept < kept - KEPT_SLACK)
        point++;
    if (point == first)
        return *point;
    double short_of = MAX(point->kept - kept, 0) / (point->kept - point[-1].kept);
    return (CostPoint){point->mean_s - short_of * (point->mean_s - point[-1].mean_s), kept,
                       point->setting};
}

CostPoint cost_of_stops(const GPtrArray *trials, const Tick *const *stops)
{
    Summary time_s = {0};
    double bugs = 0;
    for (guint i = 0; i < trials->len; i++) {
        if (!trial_knows_bugs(trials->pdata[i]))
            continue;

        const Tick *stop = stops[i] ? stops[i] : trial_end(trials->pdata[i]);
        summary_add(&time_s, stop->time_s);
        bugs += fmax(stop->bugs, 0);
    }
    return (CostPoint){summary_mean(&time_s), bugs / trials_bugs(trials, 0, trials->len), NAN};
}

double cpu_saved_s(const GPtrArray *trials, const Tick *const *stops)
{
    double saved_s = 0;
    for (guint i = 0; i < trials->len; i++)
        if (stops[i])
            saved_s += tick_age_s(trial_end(trials->pdata[i])) - tick_age_s(stops[i]);
    return saved_s;
}

GString *curves_table(const GArray *curves)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "stop_by bugs_kept mean_s low_s high_s");
    for (guint i = 0; i < curves->len; i++)
        for (size_t k = 0; k < N_KEEP_STEPS; k++) {
            const Curve *curve = &g_array_index(curves, Curve, i);
            table_put_text(out, curve->label);
            table_put_number(out, (k + 1.0) / N_KEEP_STEPS);
            table_put_number(out, round(curve_at(curve, (k + 1.0) / N_KEEP_STEPS).mean_s));
            table_put_number(out, round(curve->low_s[k]));
            table_put_number(out, round(curve->high_s[k]));
            table_end_row(out);
        }
    return out;
}
