/* A fleet's result as an HTML page. */
#include "cli/vpfuzz/fleet_report.h"
#include "fuzz/fleet/figures.h"
#include "fuzz/fleet/history.h"
#include "report/chart.h"

#define BARS_SHOWN 15
/* As many as there are colours. */
#define LINES_SHOWN 6
#define FUNCTIONS_SHOWN 200
#define NAME_CHARACTERS 24
#define MINUTE_S 60
#define HOUR_S 3600

/* Takes over `grid`. */
static void add_section(GString *page, const char *heading, const char *explanation, Grid *grid)
{
    if (grid_has_rows(grid)) {
        page_heading(page, heading);
        page_paragraph(page, "%s", explanation);
        page_table(page, grid);
    }
    grid_free(grid);
}

static void add_commands(GString *page, const json_t *bugs)
{
    if (!json_array_size(bugs))
        return;

    page_markup(page, "<details><summary>%s</summary>", "Commands that repeat them");
    for (size_t i = 0; i < json_array_size(bugs); i++) {
        const json_t *bug = json_array_get(bugs, i);
        g_autofree char *title = bug_title(bug);
        page_markup(page, "<p>%s<br><code>%s</code></p>", title, json_text_at(bug, "command"));
    }
    page_markup(page, "</details>");
}

/* The end of a name, as far as it fits beside a bar. */
static char *bar_label(const char *name)
{
    glong length = g_utf8_strlen(name, -1);
    return g_utf8_substring(name, MAX(length - NAME_CHARACTERS, 0), length);
}

static void chart_time(GString *page, const json_t *result, const guint32 *busiest)
{
    const json_t *targets = json_at(result, "targets");
    size_t count = MIN(json_array_size(targets), BARS_SHOWN);
    g_autoptr(GPtrArray) names = strings_new();
    double shares[BARS_SHOWN] = {0};

    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, busiest[i]);
        g_ptr_array_add(names, bar_label(json_text_at(target, "target")));
        shares[i] = fleet_cpu_share(result, target);
    }

    g_autofree char *title = g_strdup_printf("%s got the most CPU time: %.0f%%",
                                             (char *)names->pdata[0], 100 * shares[0]);
    chart_bars(page, title, "share of the CPU time", names, shares);
}

/* Moves a chart's upper right corner out until the history fits. */
static void make_room(Point *high, const json_t *history)
{
    for (size_t i = 0; i < json_array_size(history); i++) {
        HistorySample sample = history_sample(history, i);
        high->x = MAX(high->x, sample.age_s);
        high->y = MAX(high->y, sample.edges);
    }
}

static GArray *edge_points(const json_t *history, double unit_s)
{
    GArray *points = points_new();
    points_add(points, 0, 0);

    for (size_t i = 0; i < json_array_size(history); i++) {
        HistorySample sample = history_sample(history, i);
        points_add(points, sample.age_s / unit_s, sample.edges);
    }
    return points;
}

static void chart_edges(GString *page, const json_t *result, const guint32 *busiest)
{
    const json_t *targets = json_at(result, "targets");
    size_t count = MIN(json_array_size(targets), LINES_SHOWN);
    size_t growing = 0;
    Chart chart = {.y_label = "edges covered"};

    for (size_t i = 0; i < count; i++) {
        const json_t *history = json_at(json_array_get(targets, busiest[i]), "history");
        make_room(&chart.high, history);
        if (history_still_grows(history))
            growing++;
    }
    if (chart.high.y == 0)
        return;

    bool is_in_hours = chart.high.x >= 2 * HOUR_S;
    double unit_s = is_in_hours ? HOUR_S : MINUTE_S;
    g_autofree char *title =
        g_strdup_printf("Coverage still grows in %zu of the %zu busiest targets", growing, count);
    chart.title = title;
    chart.x_label = is_in_hours ? "CPU hours, over all calls" : "CPU minutes, over all calls";
    chart.high.x /= unit_s;

    chart_begin(&chart, page);
    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, busiest[i]);
        g_autoptr(GArray) points = edge_points(json_at(target, "history"), unit_s);
        chart_line(&chart, json_text_at(target, "target"), (int)i, points);
    }
    chart_end(&chart);
}

static void add_time(GString *page, const json_t *result)
{
    if (!json_array_size(json_at(result, "targets")))
        return;

    g_autofree guint32 *busiest = fleet_busiest_targets(result);
    g_autoptr(Grid) grid = fleet_target_grid(result, G_MAXSIZE);

    page_heading(page, "Where the time went");
    page_begin_charts(page);
    chart_time(page, result, busiest);
    chart_edges(page, result, busiest);
    page_end_charts(page);
    page_table(page, grid);
}

GString *fleet_page(const json_t *result)
{
    GString *page = page_new("Fuzzing");

    g_autoptr(GPtrArray) verdict = fleet_verdict(result);
    page_markup(page, "<p><strong>%s</strong></p>\n", (char *)verdict->pdata[0]);
    for (guint i = 1; i < verdict->len; i++)
        page_paragraph(page, "%s", (char *)verdict->pdata[i]);

    add_section(
        page, "Bugs",
        "Crashes with the same top three frames are one bug. Each input has its report beside it.",
        fleet_bug_grid(result, "bug_list"));
    add_commands(page, json_at(result, "bug_list"));
    add_section(page, "Mended", "The saved inputs of these no longer crash.",
                fleet_bug_grid(result, "mended_list"));

    add_section(page, "Changed, and not reached",
                "No target ran these, so fuzzing says nothing of them.",
                fleet_function_grid(result, "changes", FUNCTIONS_SHOWN));
    add_time(page, result);
    add_section(page, "The riskiest code that no target reaches",
                "Each needs a seed or a new harness. Risk only orders functions: most hold no bug.",
                fleet_function_grid(result, "unreached", FUNCTIONS_SHOWN));

    /* Only a fleet has a budget; a folder of campaigns has no --project. */
    if (json_at(result, "budget_s") && !json_at(result, "unreached"))
        page_paragraph(
            page,
            "With --project DIR, this page also lists the riskiest code that no target reaches.");
    return page_finish(page);
}
