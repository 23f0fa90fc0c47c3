#include "cli/stopsim/replay_page.h"

#include "report/chart.h"
#include "stopping/rules/tradeoff.h"

#include <math.h>

#define MAX_GROUPS_CHARTED 120
#define MAX_POINTS_A_LINE 300

/* Each measure has the colour of its own number. Negative colours are greys. */
enum {
    RULE_COLOUR = N_MEASURES,
    FORECAST_COLOUR,
    BUGS_COLOUR = -1,
    BUDGET_COLOUR = -1,
    BUDGET_DOT_COLOUR = -2,
    HINDSIGHT_COLOUR = -2
};

/* A timeline has a line for each measure, and then one for the bugs. */
enum {
    BUGS_LINE = N_MEASURES,
    N_LINES
};

static int strategy_colour(const Strategy *strategy)
{
    if (strategy_is_rule(strategy))
        return RULE_COLOUR;
    if (strategy_is_forecast(strategy))
        return FORECAST_COLOUR;
    if (strategy->criterion.watches_bugs)
        return BUGS_COLOUR;
    if (strategy->criterion.budget_s > 0)
        return BUDGET_DOT_COLOUR;
    return (int)strategy->criterion.measure;
}

static int curve_colour(const Curve *curve)
{
    Measure measure = 0;
    if (measure_from_name(curve->label, &measure))
        return (int)measure;

    if (g_str_equal(curve->label, "forecast"))
        return FORECAST_COLOUR;
    return g_str_equal(curve->label, "budget") ? BUDGET_COLOUR : HINDSIGHT_COLOUR;
}

static Point cost_position(CostPoint cost, TimeUnit unit)
{
    return (Point){.x = cost.mean_s / unit.seconds, .y = 100 * cost.kept};
}

/* The band starts where the curve does. Its outline goes up the low side and down the high one. */
static void draw_interval(Chart *chart, const Curve *curve, TimeUnit unit)
{
    Point start = cost_position(g_array_index(curve->points, CostPoint, 0), unit);
    int first_step = MAX((int)start.y - 1, 0);

    g_autoptr(GArray) outline = points_new();
    for (int step = first_step; step < N_KEEP_STEPS; step++)
        points_add(outline, curve->low_s[step] / unit.seconds, step + 1);
    for (int step = N_KEEP_STEPS - 1; step >= first_step; step--)
        points_add(outline, curve->high_s[step] / unit.seconds, step + 1);

    chart_band(chart, curve_colour(curve), outline);
}

static void draw_curve(Chart *chart, const Curve *curve, TimeUnit unit)
{
    g_autoptr(GArray) points = points_new();
    for (guint i = 0; i < curve->points->len; i++) {
        Point at = cost_position(g_array_index(curve->points, CostPoint, i), unit);
        points_add(points, at.x, at.y);
    }
    chart_line(chart, method_title(curve->label), curve_colour(curve), points);
}

static void add_curves_chart(GString *page, const ReplayReport *report)
{
    const GPtrArray *trials = report->replay->trials;
    g_autofree char *x_label = g_strdup_printf("mean time of a trial (%s)", report->unit.name);
    g_autofree char *title = replay_report_finding(report);
    Chart chart = {.title = title,
                   .x_label = x_label,
                   .y_label = "bugs kept (%)",
                   .high = {.x = trials_longest_s(trials) / report->unit.seconds, .y = 100}};
    chart_begin(&chart, page);

    /* More bands than those of the two that the title compares would hide the lines. */
    const Curve *budget = curves_budget(report->curves);
    if (!isnan(budget->low_s[0])) {
        draw_interval(&chart, budget, report->unit);
        draw_interval(&chart, curves_cheapest(report->curves, report->keep), report->unit);
    }

    for (guint i = 0; i < report->curves->len; i++)
        draw_curve(&chart, &g_array_index(report->curves, Curve, i), report->unit);

    const Strategy *rule = replay_rule_strategy(report->replay);
    if (rule) {
        Point at = cost_position(cost_of_stops(trials, rule->stops), report->unit);
        chart_dot(&chart, RULE_COLOUR, at, "rule", "this rule");
    }

    chart_end(&chart);
}

/* Its `y` is NaN when the strategy has no such baseline, or the bugs are unknown. */
static Point tradeoff_position(const ReplayReport *report, const Strategy *strategy,
                               Baseline baseline)
{
    const Replay *replay = report->replay;
    Tradeoff tradeoff = tradeoff_measure(replay, strategy, baseline, 0, replay->trials->len);

    return (Point){.x = summary_mean(&tradeoff.saved_s) / report->unit.seconds,
                   .y = summary_mean(&tradeoff.missed)};
}

/* Widens the chart to hold every strategy. False when none has a dot to draw. */
static bool fit_tradeoff_axes(Chart *chart, const ReplayReport *report, Baseline baseline)
{
    bool has_dots = false;

    for (guint i = 0; i < report->replay->strategies->len; i++) {
        Point at = tradeoff_position(report, replay_strategy(report->replay, i), baseline);
        if (!isnan(at.y))
            has_dots = true;

        chart->low = (Point){.x = fmin(chart->low.x, at.x), .y = fmin(chart->low.y, at.y)};
        chart->high = (Point){.x = fmax(chart->high.x, at.x), .y = fmax(chart->high.y, at.y)};
    }
    return has_dots;
}

/* The most time that a strategy saves without missing a bug; 0 when none does. */
static double free_saving(const ReplayReport *report, Baseline baseline)
{
    double most = 0;
    for (guint i = 0; i < report->replay->strategies->len; i++) {
        Point at = tradeoff_position(report, replay_strategy(report->replay, i), baseline);
        if (at.y <= 0)
            most = fmax(most, at.x);
    }
    return most * report->unit.seconds;
}

static char *tradeoff_title(const ReplayReport *report, Baseline baseline)
{
    static const char *const others[N_BASELINES] = {
        [AGAINST_END] = "running to the end",
        [AGAINST_CRASHES] = "stopping at no new crash",
        [AGAINST_FUNCTIONS] = "stopping at no new function",
    };

    double saved_s = free_saving(report, baseline);
    if (saved_s == 0)
        return g_strdup_printf("Against %s, no setting saves time without missing bugs",
                               others[baseline]);
    return g_strdup_printf("Against %s, up to %s a trial is saved without missing bugs",
                           others[baseline], time_text(report->unit, saved_s).text);
}

static char *strategy_tip(const Strategy *strategy)
{
    const char *title = method_title(strategy->label);
    if (strategy_is_rule(strategy))
        return g_strdup(title);

    ShortText setting = duration_text(strategy_setting_s(strategy));
    if (strategy->criterion.window_s == 0)
        return g_strdup_printf("%s, at %s", title, setting.text);
    return g_strdup_printf("%s for %s, epsilon %g", title, setting.text,
                           strategy->criterion.epsilon);
}

/* A dot for each window and epsilon. */
static void add_tradeoff_chart(GString *page, const ReplayReport *report, Baseline baseline)
{
    g_autofree char *title = tradeoff_title(report, baseline);
    g_autofree char *x_label = g_strdup_printf("time saved in a trial (%s)", report->unit.name);
    Chart chart = {.title = title, .x_label = x_label, .y_label = "bugs missed in a trial"};
    if (!fit_tradeoff_axes(&chart, report, baseline))
        return;

    chart_begin(&chart, page);
    const char *last_in_key = NULL;
    for (guint i = 0; i < report->replay->strategies->len; i++) {
        const Strategy *strategy = replay_strategy(report->replay, i);
        Point at = tradeoff_position(report, strategy, baseline);
        if (isnan(at.y))
            continue;

        /* Strategies with one label come together, and share an entry of the key. */
        if (g_strcmp0(strategy->label, last_in_key) != 0) {
            chart_legend_dot(&chart, method_title(strategy->label), strategy_colour(strategy));
            last_in_key = strategy->label;
        }

        g_autofree char *tip = strategy_tip(strategy);
        chart_dot(&chart, strategy_colour(strategy), at, NULL, tip);
    }
    chart_end(&chart);
}

static double line_value(const Tick *tick, size_t line)
{
    return line == BUGS_LINE ? tick->bugs : tick->values[line];
}

static Point timeline_position(const Trial *trial, const Tick *tick, size_t line, TimeUnit unit)
{
    double final_value = line_value(trial_end(trial), line);
    double percent = final_value == 0 ? 0 : 100 * line_value(tick, line) / final_value;
    return (Point){.x = tick->time_s / unit.seconds, .y = percent};
}

/* A long trial is thinned out, but its last sample is always drawn. */
static void draw_timeline(Chart *chart, const Trial *trial, size_t line, TimeUnit unit)
{
    size_t last = trial->samples->len - 1;
    size_t stride = trial->samples->len / MAX_POINTS_A_LINE + 1;

    g_autoptr(GArray) points = points_new();
    for (size_t i = 0; i < last + stride; i += stride) {
        Point at = timeline_position(trial, trial_sample(trial, MIN(i, last)), line, unit);
        if (!isnan(at.y))
            points_add(points, at.x, at.y);
    }
    if (!points->len)
        return;

    static const char *const names[N_LINES] = {
        [MEASURE_CRASHES] = "crashes",
        [MEASURE_FUNCTIONS] = "functions",
        [MEASURE_VULNERABLE] = "flagged functions",
        [MEASURE_COVERAGE] = "coverage",
        [BUGS_LINE] = "bugs",
    };
    chart_line(chart, names[line], line == BUGS_LINE ? BUGS_COLOUR : (int)line, points);
}

/* A stop that watches no measure is shown by the bugs that it keeps. */
static size_t line_of(const Criterion *criterion)
{
    bool watches_a_measure = criterion->window_s > 0 || criterion->rate.unit_s > 0;
    return watches_a_measure && !criterion->watches_bugs ? criterion->measure : BUGS_LINE;
}

/* Marks where each strategy stops the trial; of the windows, those at the first epsilon. */
static void draw_stops(Chart *chart, const ReplayReport *report, size_t index)
{
    const Replay *replay = report->replay;
    const Trial *trial = replay->trials->pdata[index];
    double first_epsilon = g_array_index(replay->options->epsilons, double, 0);

    for (guint i = 0; i < replay->strategies->len; i++) {
        const Strategy *strategy = replay_strategy(replay, i);
        size_t line = line_of(strategy_criterion(strategy, index));
        bool has_epsilon = line != BUGS_LINE && !strategy_is_rule(strategy);
        if (!strategy->stops[index] ||
            (has_epsilon && strategy->criterion.epsilon != first_epsilon))
            continue;

        Point at = timeline_position(trial, strategy->stops[index], line, report->unit);
        g_autofree char *tip = strategy_tip(strategy);
        chart_dot(chart, strategy_colour(strategy), at, strategy_is_rule(strategy) ? "rule" : NULL,
                  tip);
    }
    chart_legend_dot(chart, "where a setting stops", BUGS_COLOUR);
}

/* When the trial found its last bug, or else when its coverage last grew. */
static char *timeline_finding(const Trial *trial, TimeUnit unit)
{
    size_t line = trial_end(trial)->bugs > 0 ? BUGS_LINE : MEASURE_COVERAGE;
    double final_value = line_value(trial_end(trial), line);
    if (isnan(final_value))
        return g_strdup("no bug is known");

    size_t first = 0;
    while (!(line_value(trial_sample(trial, first), line) >= final_value))
        first++;

    return g_strdup_printf("%s by %s of %s",
                           line == BUGS_LINE ? "all its bugs came" : "all its coverage came",
                           time_text(unit, trial_sample(trial, first)->time_s).text,
                           time_text(unit, trial_end(trial)->time_s).text);
}

static void add_timeline_chart(GString *page, const ReplayReport *report, size_t index)
{
    const Trial *trial = report->replay->trials->pdata[index];
    g_autofree char *finding = timeline_finding(trial, report->unit);
    g_autofree char *title = g_strdup_printf("%s, %s, trial %s: %s", trial->subject, trial->fuzzer,
                                             trial->name, finding);
    g_autofree char *x_label = g_strdup_printf("time (%s)", report->unit.name);
    Chart chart = {.title = title,
                   .x_label = x_label,
                   .y_label = "share of the final value (%)",
                   .high = {.x = trial_end(trial)->time_s / report->unit.seconds, .y = 100}};

    chart_begin(&chart, page);
    for (size_t line = 0; line < N_LINES; line++)
        draw_timeline(&chart, trial, line, report->unit);
    draw_stops(&chart, report, index);
    chart_end(&chart);
}

static void add_costs_section(GString *page, const ReplayReport *report)
{
    page_heading(page, "At equal cost");
    page_paragraph(page, "How long a trial must run, on average, to keep a share of all bugs. Left "
                         "and high is good. "
                         "Brackets are 95%% intervals from resampled trials; bands show those of "
                         "the budget and of the best other way.");

    page_begin_charts(page);
    add_curves_chart(page, report);
    page_end_charts(page);

    g_autoptr(Grid) grid = replay_report_costs(report);
    page_table(page, grid);
}

static void add_tradeoffs_section(GString *page, const ReplayReport *report)
{
    page_heading(page, "At each window and epsilon");
    page_paragraph(
        page, "A dot is one setting: a window, which is how long a measure must stay flat, and "
              "an epsilon, which is how much it may still grow. Right and low is good. The table "
              "gives means and deviations.");

    page_begin_charts(page);
    for (Baseline baseline = 0; baseline < N_BASELINES; baseline++)
        add_tradeoff_chart(page, report, baseline);
    page_end_charts(page);

    g_autoptr(Grid) grid = replay_report_tradeoffs(report, 0, report->replay->trials->len);
    page_table(page, grid);
}

static void add_group_tables(GString *page, const ReplayReport *report)
{
    const GPtrArray *trials = report->replay->trials;
    size_t first = 0;

    for (size_t shown = 0; shown < MAX_GROUPS_CHARTED && first < trials->len; shown++) {
        const Trial *trial = trials->pdata[first];
        size_t count = trials_group_size(trials, first, true);

        /* The table of an only group would repeat that of all trials. */
        if (count == trials->len)
            return;

        g_autoptr(Grid) grid = replay_report_tradeoffs(report, first, count);
        page_markup(page, "<details><summary>%s, %s: the trade-off over %zu trials</summary>",
                    trial->subject, trial->fuzzer, count);
        page_table(page, grid);
        page_markup(page, "</details>");
        first += count;
    }
}

static void add_groups_section(GString *page, const ReplayReport *report)
{
    page_heading(page, "Each subject and fuzzer");
    page_paragraph(page,
                   "The first trial of each, for up to %d of them. Dots mark where each window "
                   "stops, at the first epsilon.",
                   MAX_GROUPS_CHARTED);

    const GPtrArray *trials = report->replay->trials;
    size_t first = 0;
    page_begin_charts(page);
    for (size_t shown = 0; shown < MAX_GROUPS_CHARTED && first < trials->len; shown++) {
        add_timeline_chart(page, report, first);
        first += trials_group_size(trials, first, true);
    }
    page_end_charts(page);

    add_group_tables(page, report);
}

GString *replay_page(const ReplayReport *report)
{
    GString *page = page_new("When to stop fuzzing");

    g_autoptr(GPtrArray) sentences = replay_report_conclusion(report);
    for (guint i = 0; i < sentences->len; i++)
        page_paragraph(page, "%s", (char *)sentences->pdata[i]);

    if (report->curves->len)
        add_costs_section(page, report);
    add_tradeoffs_section(page, report);
    add_groups_section(page, report);

    return page_finish(page);
}
