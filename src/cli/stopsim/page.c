#include "cli/stopsim/outcome.h"
#include "report/chart.h"

#include <math.h>

#define MAX_GROUPS_CHARTED 120
#define MAX_POINTS_A_LINE 300

#define FORECAST_COLOUR (N_MEASURES + 1)

static int strategy_colour(const Strategy *strategy)
{
    if (strategy->by_trial)
        return N_MEASURES;
    return strategy->criterion.worth_s > 0 ? FORECAST_COLOUR : (int)strategy->criterion.measure;
}

static void chart_curves(GString *page, const Outcome *o)
{
    g_autofree char *x_label = g_strdup_printf("mean time of a trial (%s)", o->unit.name);
    Chart chart = {"Bugs kept against time spent", x_label, "bugs kept (%)",
                   .high = {trials_longest_s(o->replay->trials) / o->unit.seconds, 100}};
    chart_begin(&chart, page);
    const Curve *budget = curves_budget(o->curves);
    for (guint i = 0; i < o->curves->len; i++) {
        const Curve *curve = &g_array_index(o->curves, Curve, i);
        Measure measure = 0;
        int colour = curve == budget ? -1 : -2;
        if (curve < budget)
            colour = measure_from_name(curve->label, &measure) ? (int)measure : FORECAST_COLOUR;

        g_autoptr(GArray) points = points_new();
        g_autoptr(GArray) outline = points_new();
        for (guint p = 0; p < curve->points->len; p++)
            points_add(points, g_array_index(curve->points, CostPoint, p).mean_s / o->unit.seconds,
                       100 * g_array_index(curve->points, CostPoint, p).kept);
        int lowest = MAX((int)g_array_index(points, Point, 0).y - 1, 0);
        for (int k = lowest; k < N_KEEP_STEPS; k++)
            points_add(outline, curve->low_s[k] / o->unit.seconds, k + 1);
        for (int k = N_KEEP_STEPS - 1; k >= lowest; k--)
            points_add(outline, curve->high_s[k] / o->unit.seconds, k + 1);
        if (!isnan(curve->low_s[0]))
            chart_band(&chart, colour, outline);
        chart_line(&chart, curve_title(curve), colour, points);
    }
    if (o->rule) {
        CostPoint cost = cost_of_stops(o->replay->trials, o->rule->stops);
        chart_dot(&chart, N_MEASURES, (Point){cost.mean_s / o->unit.seconds, 100 * cost.kept},
                  "rule", "this rule");
    }
    chart_end(&chart);
}

static Point tradeoff_point(const Outcome *o, const Strategy *strategy, Baseline baseline)
{
    Tradeoff tradeoff = replay_tradeoff(o->replay, strategy, baseline, 0, o->replay->trials->len);
    return (Point){summary_mean(&tradeoff.saved_s) / o->unit.seconds,
                   summary_mean(&tradeoff.missed)};
}

/* A dot for each window and epsilon. */
static void chart_tradeoff(GString *page, const Outcome *o, Baseline baseline)
{
    const Strategy *first = (Strategy *)o->replay->strategies->data,
                   *end = first + o->replay->strategies->len;
    g_autofree char *title = baseline == AGAINST_END ? g_strdup("Against running to the end")
                                                     : g_strdup_printf("Against saturation of %s",
                                                                       baseline_names[baseline]);
    g_autofree char *x_label = g_strdup_printf("time saved (%s)", o->unit.name);
    Chart chart = {title, x_label, .y_label = "bugs missed"};
    bool has_points = false;
    for (const Strategy *strategy = first; strategy < end; strategy++) {
        Point at = tradeoff_point(o, strategy, baseline);
        has_points |= !isnan(at.y);
        chart.low = (Point){fmin(chart.low.x, at.x), fmin(chart.low.y, at.y)};
        chart.high = (Point){fmax(chart.high.x, at.x), fmax(chart.high.y, at.y)};
    }
    if (!has_points)
        return;
    chart_begin(&chart, page);
    for (const Strategy *strategy = first, *keyed = NULL; strategy < end; strategy++) {
        Point at = tradeoff_point(o, strategy, baseline);
        int colour = strategy_colour(strategy);
        if (isnan(at.y))
            continue;
        if (!keyed || keyed->label != strategy->label)
            chart_key(&chart, (keyed = strategy)->label, colour);
        g_autofree char *tip =
            strategy->by_trial ? g_strdup("this rule")
                               : g_strdup_printf("%s, window %s, epsilon %g", strategy->label,
                                                 duration_text(strategy_setting_s(strategy)).text,
                                                 strategy->criterion.epsilon);
        chart_dot(&chart, colour, at, NULL, tip);
    }
    chart_end(&chart);
}

/* Position N_MEASURES stands for the bugs. */
static Point timeline_point(const Outcome *o, const Trial *trial, const Tick *tick, size_t line)
{
    double value = line < N_MEASURES ? tick->values[line] : tick->bugs;
    double last = line < N_MEASURES ? trial_end(trial)->values[line] : trial_end(trial)->bugs;
    return (Point){tick->time_s / o->unit.seconds, last == 0 ? 0 : 100 * value / last};
}

static void chart_timeline(GString *page, const Outcome *o, size_t index)
{
    const Trial *trial = o->replay->trials->pdata[index];
    g_autofree char *title =
        g_strdup_printf("%s, %s, trial %s", trial->subject, trial->fuzzer, trial->name);
    g_autofree char *x_label = g_strdup_printf("time (%s)", o->unit.name);
    Chart chart = {title, x_label, "share of the final value (%)",
                   .high = {trial_end(trial)->time_s / o->unit.seconds, 100}};
    chart_begin(&chart, page);
    for (size_t line = 0; line <= N_MEASURES; line++) {
        g_autoptr(GArray) points = points_new();
        for (size_t i = 0, step = trial->samples->len / MAX_POINTS_A_LINE + 1;
             i < trial->samples->len + step - 1; i += step) {
            Point at = timeline_point(
                o, trial,
                MIN(trial_sample(trial, MIN(i, trial->samples->len - 1)), trial_end(trial)), line);
            if (!isnan(at.y))
                points_add(points, at.x, at.y);
        }
        if (points->len)
            chart_line(&chart, line < N_MEASURES ? measure_names[line] : "bugs",
                       line < N_MEASURES ? (int)line : -1, points);
    }
    const Strategy *first = (Strategy *)o->replay->strategies->data;
    for (const Strategy *s = first; s < first + o->replay->strategies->len; s++) {
        if (!s->stops[index] || (!s->by_trial && s->criterion.epsilon != first->criterion.epsilon))
            continue;
        Measure measure = s->by_trial ? s->by_trial[index].measure : s->criterion.measure;
        g_autofree char *tip = s->by_trial
                                   ? g_strdup("the rule stops")
                                   : g_strdup_printf("%s stops, window %s", s->label,
                                                     duration_text(strategy_setting_s(s)).text);
        chart_dot(&chart, strategy_colour(s), timeline_point(o, trial, s->stops[index], measure),
                  s->by_trial ? "rule" : NULL, tip);
    }
    chart_end(&chart);
}

static void page_groups(GString *page, const Outcome *o)
{
    const GPtrArray *trials = o->replay->trials;
    page_heading(page, "Each subject and fuzzer");
    page_paragraph(page,
                   "The first trial of each, for up to %d of them. Dots mark where each window "
                   "stops, at the first epsilon.",
                   MAX_GROUPS_CHARTED);
    page_begin_charts(page);
    for (size_t first = 0, shown = 0; first < trials->len && shown++ < MAX_GROUPS_CHARTED;
         first += trials_group_size(trials, first, true))
        chart_timeline(page, o, first);
    page_end_charts(page);
    for (size_t first = 0, count, shown = 0; first < trials->len && shown++ < MAX_GROUPS_CHARTED;
         first += count) {
        const Trial *trial = trials->pdata[first];
        if ((count = trials_group_size(trials, first, true)) == trials->len)
            break;
        g_autoptr(Grid) grid = outcome_tradeoff_grid(o, first, count);
        page_markup(page, "<details><summary>%s, %s: the trade-off over %zu trials</summary>",
                    trial->subject, trial->fuzzer, count);
        page_table(page, grid);
        page_markup(page, "</details>");
    }
}

GString *outcome_page(const Outcome *o)
{
    GString *page = page_new("When to stop fuzzing");
    g_autoptr(GPtrArray) verdict = outcome_verdict(o);
    for (guint i = 0; i < verdict->len; i++)
        page_paragraph(page, "%s", (char *)verdict->pdata[i]);
    if (o->curves->len) {
        g_autoptr(Grid) costs = outcome_cost_grid(o);
        page_heading(page, "At equal cost");
        page_paragraph(page, "The mean time of a trial that keeps a share of all bugs. Bands and "
                             "brackets are 95%% intervals from resampled trials.");
        page_begin_charts(page);
        chart_curves(page, o);
        page_end_charts(page);
        page_table(page, costs);
    }
    g_autoptr(Grid) tradeoffs = outcome_tradeoff_grid(o, 0, o->replay->trials->len);
    page_heading(page, "At each window and epsilon");
    page_paragraph(page,
                   "Time saved and bugs missed in a trial, as mean and deviation: against running "
                   "to the end, and against another measure at the same window and epsilon.");
    page_begin_charts(page);
    for (Baseline baseline = 0; baseline < N_BASELINES; baseline++)
        chart_tradeoff(page, o, baseline);
    page_end_charts(page);
    page_table(page, tradeoffs);
    page_groups(page, o);
    return page_finish(page);
}
