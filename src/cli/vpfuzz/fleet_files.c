/* A fleet's result as Markdown and as SARIF. */
#include "cli/vpfuzz/fleet_report.h"
#include "fuzz/fleet/project.h"
#include "report/sarif.h"

#include <math.h>
#include <string.h>

#define ROWS_IN_MARKDOWN 50

static const SarifRule crash_rule = {
    .id = "fuzzing-crash",
    .title = "A fuzzer crashed the program here.",
    .description = "An input that a fuzzer made up ends the program with this error.",
    .help = "The fleet's folder has the input and the sanitizer's report. Its report.html has a "
            "command that repeats the crash.",
    .level = "error"};

/* Names are the user's text, so nothing in them may become markup, a link or a mention. */
static void append_escaped(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text);

    for (const char *at = printable; *at; at++) {
        if (strchr("<>&@", *at))
            g_string_append_printf(out, "&#%d;", *at);
        else if (strchr("\\`*_[]|~$#!", *at))
            g_string_append_printf(out, "\\%c", *at);
        else
            g_string_append_c(out, *at);
    }
}

static void append_row(GString *out, const Grid *grid, size_t row)
{
    size_t columns = strlen(grid->alignments);

    for (size_t column = 0; column < columns; column++) {
        g_string_append(out, "| ");
        append_escaped(out, grid->cells->pdata[row * columns + column]);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

/* Takes over `grid`. One without rows is left out, with its heading. */
static void append_table(GString *out, const char *heading, Grid *grid)
{
    g_autoptr(Grid) owned = grid;
    if (!grid_has_rows(owned))
        return;

    size_t columns = strlen(owned->alignments);
    g_string_append_printf(out, "\n### %s\n\n", heading);
    append_row(out, owned, 0);
    for (size_t column = 0; column < columns; column++)
        g_string_append(out, "|---");
    g_string_append(out, "|\n");

    for (size_t row = 1; row < owned->cells->len / columns; row++)
        append_row(out, owned, row);
}

GString *fleet_markdown(const json_t *result)
{
    GString *out = g_string_new("## Fuzzing\n");

    g_autoptr(GPtrArray) verdict = fleet_verdict(result);
    for (guint i = 0; i < verdict->len; i++) {
        g_string_append_c(out, '\n');
        append_escaped(out, verdict->pdata[i]);
        g_string_append_c(out, '\n');
    }

    append_table(out, "Bugs", fleet_bug_grid(result, "bug_list"));
    append_table(out, "Mended", fleet_bug_grid(result, "mended_list"));
    append_table(out, "Changed, and not reached",
                 fleet_function_grid(result, "changes", ROWS_IN_MARKDOWN));
    append_table(out, "Targets", fleet_target_grid(result, ROWS_IN_MARKDOWN));
    return out;
}

GString *fleet_sarif(const json_t *result, const char *root)
{
    const json_t *bugs = json_at(result, "bug_list");
    GString *out = sarif_begin(&crash_rule);

    for (size_t i = 0; i < MIN(json_array_size(bugs), SARIF_MAX_RESULTS); i++) {
        const json_t *bug = json_array_get(bugs, i);
        g_autofree char *title = bug_title(bug);
        g_autofree char *message =
            g_strdup_printf("%s, found by %s. Its input is %s.", title, json_text_at(bug, "target"),
                            json_text_at(bug, "input"));

        SarifResult entry = {.message = message,
                             .function = json_text_at(bug, "function"),
                             .file = fleet_project_path(root, json_text_at(bug, "file")),
                             .line = (unsigned)CLAMP(json_number_at(bug, "line"), 0, G_MAXINT),
                             .identity = json_text_at(bug, "id"),
                             .rank = NAN};
        sarif_add(out, &crash_rule, &entry);
    }
    return sarif_finish(out);
}
