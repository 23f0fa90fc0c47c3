#include "cli/vpfuzz/fleet_report.h"
#include "report/chart.h"
#include "stats/summary.h"

#include <math.h>

#define BARS_SHOWN 15
/* As many as there are colours. */
#define LINES_SHOWN 6
#define FUNCTIONS_SHOWN 200
#define NAME_CHARACTERS 24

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
        g_autofree char *title = bug_title(json_array_get(bugs, i));
        page_markup(page, "<p>%s<br><code>%s</code></p>", title,
                    json_text_at(json_array_get(bugs, i), "command"));
    }
    page_markup(page, "</details>");
}

static void chart_time(GString *page, const json_t *result, const guint32 *order)
{
    const json_t *targets = json_at(result, "targets");
    size_t count = MIN(json_array_size(targets), BARS_SHOWN);
    g_autoptr(GPtrArray) names = strings_new();
    double shares[BARS_SHOWN] = {0};

    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, order[i]);
        const char *name = json_text_at(target, "target");
        glong length = g_utf8_strlen(name, -1);
        g_ptr_array_add(names, g_utf8_substring(name, MAX(length - NAME_CHARACTERS, 0), length));
        shares[i] = json_number_at(target, "cpu_s") / MAX(json_number_at(result, "cpu_s"), 1e-9);
    }

    g_autofree char *title = g_strdup_printf("%s got the most CPU time: %.0f%%",
                                             (char *)names->pdata[0], 100 * shares[0]);
    chart_bars(page, title, names, shares);
}

/* A sample is an array of CPU time, bugs and edges. */
static Point sample_point(const json_t *history, size_t index)
{
    const json_t *sample = json_array_get(history, index);
    return (Point){.x = json_number_value(json_array_get(sample, 0)),
                   .y = json_number_value(json_array_get(sample, 2))};
}

static bool still_grows(const json_t *history)
{
    size_t last = json_array_size(history) - 1, before = last;
    while (before > 0 && sample_point(history, before).x > 0.75 * sample_point(history, last).x)
        before--;
    return sample_point(history, last).y > 1.01 * sample_point(history, before).y;
}

static void chart_edges(GString *page, const json_t *result, const guint32 *order)
{
    const json_t *targets = json_at(result, "targets");
    size_t count = MIN(json_array_size(targets), LINES_SHOWN), growing = 0;
    Chart chart = {.y_label = "edges"};

    for (size_t i = 0; i < count; i++) {
        const json_t *history = json_at(json_array_get(targets, order[i]), "history");
        growing += json_array_size(history) && still_grows(history);
        for (size_t j = 0; j < json_array_size(history); j++)
            chart.high = (Point){.x = MAX(chart.high.x, sample_point(history, j).x),
                                 .y = MAX(chart.high.y, sample_point(history, j).y)};
    }
    if (chart.high.y == 0)
        return;

    double unit_s = chart.high.x >= 7200 ? 3600 : 60;
    g_autofree char *title =
        g_strdup_printf("Coverage still grows in %zu of the %zu busiest targets", growing, count);
    chart.title = title;
    chart.x_label = unit_s > 60 ? "CPU hours, over all calls" : "CPU minutes, over all calls";
    chart.high.x /= unit_s;

    chart_begin(&chart, page);
    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, order[i]),
                     *history = json_at(target, "history");
        g_autoptr(GArray) points = points_new();
        points_add(points, 0, 0);
        for (size_t j = 0; j < json_array_size(history); j++)
            points_add(points, sample_point(history, j).x / unit_s, sample_point(history, j).y);
        chart_line(&chart, json_text_at(target, "target"), (int)i, points);
    }
    chart_end(&chart);
}

static void add_time(GString *page, const json_t *result)
{
    const json_t *targets = json_at(result, "targets");
    g_autofree double *times = g_new(double, json_array_size(targets) + 1);
    for (size_t i = 0; i < json_array_size(targets); i++)
        times[i] = json_number_at(json_array_get(targets, i), "cpu_s");

    g_autofree guint32 *order = doubles_ranking(times, json_array_size(targets));
    g_autoptr(Grid) grid = fleet_target_grid(result, G_MAXSIZE);
    page_heading(page, "Where the time went");
    page_begin_charts(page);
    chart_time(page, result, order);
    chart_edges(page, result, order);
    page_end_charts(page);
    page_table(page, grid);
}

GString *fleet_page(const json_t *result, const char *title)
{
    GString *page = page_new(title);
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

    if (json_at(result, "budget_s") && !json_at(result, "unreached"))
        page_paragraph(
            page,
            "With --project DIR, this page also lists the riskiest code that no target reaches.");
    return page_finish(page);
}
