#include "cli/vpfuzz/fleet_markdown.h"

#include "cli/vpfuzz/fleet_words.h"

#include <string.h>

#define HEADING "## Fuzzing\n"
#define ROWS_SHOWN 50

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

static void append_paragraph(GString *out, const char *text)
{
    g_string_append_c(out, '\n');
    append_escaped(out, text);
    g_string_append_c(out, '\n');
}

GString *fleet_markdown(const FleetResult *result)
{
    GString *out = g_string_new(HEADING);
    g_autoptr(GPtrArray) sentences = fleet_opening(result);
    g_ptr_array_extend_and_steal(sentences, fleet_remarks(result));
    for (guint i = 0; i < sentences->len; i++)
        append_paragraph(out, sentences->pdata[i]);

    append_table(out, "Bugs", fleet_bug_grid(result->bug_list));
    append_table(out, "Fixed", fleet_bug_grid(result->fixed_list));
    append_table(out, "Unchecked", fleet_bug_grid(result->unchecked_list));
    append_table(out, "Other inputs that failed", fleet_input_grid(result, ROWS_SHOWN));
    append_table(out, "Changed, and not reached", fleet_function_grid(result->changes, ROWS_SHOWN));
    append_table(out, "Targets", fleet_target_grid(result, ROWS_SHOWN));
    return out;
}

GString *fleet_markdown_of_failure(const char *cause)
{
    GString *out = g_string_new(HEADING);
    g_autofree char *sentence = g_strconcat("No verdict, since the call failed: ", cause, NULL);
    append_paragraph(out, sentence);
    return out;
}
