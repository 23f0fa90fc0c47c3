#include "stopping/rules/curves.h"

#include "base/parallel.h"
#include "base/table.h"
#include "stats/random.h"
#include "stats/summary.h"

#include <math.h>

#define N_SETTINGS 128
/* Windows and budgets lie denser at the short end, where most bugs are found. */
#define SETTING_POWER 1.5
/* The range of the forecast's worths, in lengths of a trial. */
#define LEAST_WORTH 0.002
#define MOST_WORTH 200.0

#define N_RESAMPLES 400
/* A 95% interval leaves out 2.5% of them at each end. */
#define TAIL_RESAMPLES (N_RESAMPLES / 40)
#define BOOTSTRAP_SEED 1

#define KEPT_SLACK 1e-9

/* The ways of stopping. Those below N_MEASURES are the saturation of that measure. */
enum {
    METHOD_FORECAST = N_MEASURES,
    METHOD_BUDGET,
    METHOD_HINDSIGHT,
    N_METHODS
};

/* Where each trial stops under each setting of one method. */
typedef struct {
    double settings_s[N_SETTINGS];
    float *times_s, *bugs; /* a row for each setting, and a column for each trial */
} Sweep;

/* What the threads share. Each fills in the curve of one method. */
typedef struct {
    const GPtrArray *trials;
    const CurveOptions *options;
    int methods[N_METHODS]; /* of each curve */
    GArray *curves;
} Tracing;

static const char *method_label(int method)
{
    switch (method) {
    case METHOD_FORECAST:
        return "forecast";
    case METHOD_BUDGET:
        return "budget";
    case METHOD_HINDSIGHT:
        return "hindsight";
    default:
        return measure_names[method];
    }
}

static double method_setting_s(int method, size_t step, double length_s)
{
    double share = (step + 1.0) / N_SETTINGS;

    if (method == METHOD_FORECAST)
        return length_s * LEAST_WORTH * pow(MOST_WORTH / LEAST_WORTH, share);
    return length_s * pow(share, SETTING_POWER);
}

/* The best place to stop, knowing the whole timeline, when a bug is worth `worth_s` of fuzzing. */
static const Tick *hindsight_stop(const Trial *trial, double worth_s)
{
    const Tick *best = trial_sample(trial, 0);

    for (guint i = 0; i < trial->samples->len; i++) {
        const Tick *tick = trial_sample(trial, i);
        bool pays_off = (tick->bugs - best->bugs) * worth_s >= tick->time_s - best->time_s;
        if (pays_off || isnan(best->bugs))
            best = tick;
    }
    return best;
}

static const Tick *method_stop(int method, double setting_s, const Trial *trial,
                               const CurveOptions *options)
{
    if (method == METHOD_HINDSIGHT)
        return hindsight_stop(trial, setting_s);

    Criterion criterion;
    if (method == METHOD_FORECAST)
        criterion = (Criterion){.worth_s = setting_s, .forecaster = options->forecaster};
    else if (method == METHOD_BUDGET)
        criterion = (Criterion){.budget_s = setting_s};
    else
        criterion =
            (Criterion){.measure = method, .window_s = setting_s, .epsilon = options->epsilon};

    return criterion_stop(&criterion, trial);
}

static Sweep sweep_settings(int method, const GPtrArray *trials, const CurveOptions *options)
{
    size_t cells = (size_t)N_SETTINGS * trials->len;
    Sweep sweep = {.times_s = g_new(float, cells), .bugs = g_new(float, cells)};
    double length_s = trials_longest_s(trials);

    for (size_t step = 0; step < N_SETTINGS; step++) {
        sweep.settings_s[step] = method_setting_s(method, step, length_s);

        for (guint i = 0; i < trials->len; i++) {
            const Tick *stop =
                method_stop(method, sweep.settings_s[step], trials->pdata[i], options);
            sweep.times_s[step * trials->len + i] = stop->time_s;
            sweep.bugs[step * trials->len + i] = isnan(stop->bugs) ? 0 : stop->bugs;
        }
    }
    return sweep;
}

/* `weights` says how often each trial counts. A larger setting never stops earlier, so the points
 * come in order. */
static GArray *sweep_points(const Sweep *sweep, const GPtrArray *trials, const double *weights)
{
    double all_bugs = 0;
    for (guint i = 0; i < trials->len; i++)
        all_bugs += weights[i] * trial_end(trials->pdata[i])->bugs;

    GArray *points = g_array_new(false, false, sizeof(CostPoint));
    for (size_t step = 0; step < N_SETTINGS; step++) {
        double time_s = 0;
        double bugs = 0;
        for (guint i = 0; i < trials->len; i++) {
            time_s += weights[i] * sweep->times_s[step * trials->len + i];
            bugs += weights[i] * sweep->bugs[step * trials->len + i];
        }

        CostPoint point = {.mean_s = time_s / trials->len,
                           .kept = all_bugs > 0 ? bugs / all_bugs : 1,
                           .setting_s = sweep->settings_s[step]};
        if (!points->len || point.kept > g_array_index(points, CostPoint, points->len - 1).kept)
            g_array_append_val(points, point);
    }
    return points;
}

/* Draws trials with replacement, and counts the draws in `weights`. It draws within each subject
 * and fuzzer, since those were chosen and only the trials are chance. False when each of those has
 * only one trial, so that nothing can vary. */
static bool resample(const GPtrArray *trials, gsl_rng *random, double *weights)
{
    bool varies = false;
    memset(weights, 0, trials->len * sizeof *weights);

    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, true);
        if (count > 1)
            varies = true;

        for (size_t i = 0; i < count; i++)
            weights[first + random_below(random, count)]++;
    }
    return varies;
}

static double share_kept_at(size_t step)
{
    return (step + 1.0) / N_KEEP_STEPS;
}

/* Percentile intervals from a stratified bootstrap. Every curve gets the same resamples. */
static void bootstrap_intervals(const Sweep *sweep, const GPtrArray *trials, Curve *curve)
{
    g_autofree double *weights = g_new(double, trials->len);
    g_autofree double *times_s = g_new(double, (size_t)(N_KEEP_STEPS * N_RESAMPLES));
    g_autoptr(gsl_rng) random = random_new(BOOTSTRAP_SEED, 0);

    for (size_t i = 0; i < N_RESAMPLES; i++) {
        if (!resample(trials, random, weights))
            return;

        g_autoptr(GArray) points = sweep_points(sweep, trials, weights);
        const Curve resampled = {.points = points};
        for (size_t step = 0; step < N_KEEP_STEPS; step++)
            times_s[step * N_RESAMPLES + i] = curve_at(&resampled, share_kept_at(step)).mean_s;
    }

    for (size_t step = 0; step < N_KEEP_STEPS; step++) {
        double *sorted_s = &times_s[step * N_RESAMPLES];
        doubles_sort(sorted_s, N_RESAMPLES);
        curve->low_s[step] = sorted_s[TAIL_RESAMPLES];
        curve->high_s[step] = sorted_s[N_RESAMPLES - 1 - TAIL_RESAMPLES];
    }
}

static void trace_curve(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Tracing *tracing = data;
    const GPtrArray *trials = tracing->trials;
    int method = tracing->methods[index];
    Sweep sweep = sweep_settings(method, trials, tracing->options);

    g_autofree double *weights = g_new(double, trials->len);
    for (guint i = 0; i < trials->len; i++)
        weights[i] = 1;

    Curve *curve = &g_array_index(tracing->curves, Curve, index);
    curve->label = method_label(method);
    curve->points = sweep_points(&sweep, trials, weights);

    for (size_t step = 0; step < N_KEEP_STEPS; step++) {
        curve->low_s[step] = NAN;
        curve->high_s[step] = NAN;
    }
    if (tracing->options->with_intervals)
        bootstrap_intervals(&sweep, trials, curve);

    g_free(sweep.times_s);
    g_free(sweep.bugs);
}

static bool method_applies(int method, const GPtrArray *trials, const CurveOptions *options)
{
    if (method < N_MEASURES)
        return trials_having(trials, 0, trials->len, method) == trials->len;
    if (method == METHOD_FORECAST)
        return options->forecaster != NULL;
    return true;
}

static void curve_clear(void *data)
{
    Curve *curve = data;
    g_array_unref(curve->points);
}

GArray *curves_new(const GPtrArray *all_trials, const CurveOptions *options)
{
    GArray *curves = g_array_new(false, true, sizeof(Curve));
    g_array_set_clear_func(curves, curve_clear);

    g_autoptr(GPtrArray) trials = trials_knowing_bugs(all_trials);
    if (trials_bugs(trials, 0, trials->len) == 0)
        return curves;

    Tracing tracing = {.trials = trials, .options = options, .curves = curves};
    size_t count = 0;
    for (int method = 0; method < N_METHODS; method++)
        if (method_applies(method, trials, options))
            tracing.methods[count++] = method;

    g_array_set_size(curves, count);
    parallel_for("Tracing curves", count, options->jobs, trace_curve, &tracing);
    return curves;
}

/* Only hindsight's curve comes after the budget's. */
static guint budget_position(const GArray *curves)
{
    return curves->len - 2;
}

const Curve *curves_budget(const GArray *curves)
{
    return &g_array_index(curves, Curve, budget_position(curves));
}

const Curve *curves_cheapest(const GArray *curves, double kept)
{
    const Curve *cheapest = &g_array_index(curves, Curve, 0);

    for (guint i = 1; i < budget_position(curves); i++) {
        const Curve *curve = &g_array_index(curves, Curve, i);
        if (curve_at(curve, kept).mean_s < curve_at(cheapest, kept).mean_s)
            cheapest = curve;
    }
    return cheapest;
}

CostPoint curve_at(const Curve *curve, double kept)
{
    const CostPoint *points = (CostPoint *)curve->points->data;
    size_t index = 0;
    while (index + 1 < curve->points->len && points[index].kept < kept - KEPT_SLACK)
        index++;
    if (index == 0)
        return points[0];

    const CostPoint *dearer = &points[index];
    const CostPoint *cheaper = &points[index - 1];
    double share_back = MAX(dearer->kept - kept, 0) / (dearer->kept - cheaper->kept);
    return (CostPoint){.mean_s = dearer->mean_s - share_back * (dearer->mean_s - cheaper->mean_s),
                       .kept = kept,
                       .setting_s = dearer->setting_s};
}

GString *curves_table(const GArray *curves)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "stop_by bugs_kept mean_s low_s high_s");

    for (guint i = 0; i < curves->len; i++) {
        const Curve *curve = &g_array_index(curves, Curve, i);

        for (size_t step = 0; step < N_KEEP_STEPS; step++) {
            double kept = share_kept_at(step);
            table_put_text(out, curve->label);
            table_put_number(out, kept);
            table_put_number(out, round(curve_at(curve, kept).mean_s));
            table_put_number(out, round(curve->low_s[step]));
            table_put_number(out, round(curve->high_s[step]));
            table_end_row(out);
        }
    }
    return out;
}

CostPoint cost_of_some_stops(const GPtrArray *trials, const Tick *const *stops, size_t first,
                             size_t count)
{
    Summary time_s = {0};
    double bugs = 0;

    for (size_t i = first; i < first + count; i++) {
        if (!trial_knows_bugs(trials->pdata[i]))
            continue;

        const Tick *stop = stops[i] ? stops[i] : trial_end(trials->pdata[i]);
        summary_add(&time_s, stop->time_s);
        bugs += fmax(stop->bugs, 0);
    }

    return (CostPoint){.mean_s = summary_mean(&time_s),
                       .kept = bugs / trials_bugs(trials, first, count),
                       .setting_s = NAN};
}

CostPoint cost_of_stops(const GPtrArray *trials, const Tick *const *stops)
{
    return cost_of_some_stops(trials, stops, 0, trials->len);
}

double cpu_saved_s(const GPtrArray *trials, const Tick *const *stops)
{
    double saved_s = 0;
    for (guint i = 0; i < trials->len; i++)
        if (stops[i])
            saved_s += tick_age_s(trial_end(trials->pdata[i])) - tick_age_s(stops[i]);
    return saved_s;
}
