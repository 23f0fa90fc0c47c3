#include "report/grid.h"

#include <math.h>
#include <string.h>

Grid *grid_new(const char *header)
{
    g_auto(GStrv) names = g_strsplit(header, "|", -1);
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.alignments = g_strnfill(g_strv_length(names), 'l'), .cells = strings_new()};

    for (size_t i = 0; names[i]; i++) {
        grid->alignments[i] = *names[i] == '>' ? 'r' : 'l';
        strings_add(grid->cells, names[i] + 1);
    }
    return grid;
}

void grid_free(Grid *grid)
{
    if (!grid)
        return;

    g_free(grid->alignments);
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}

void grid_add(Grid *grid, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_ptr_array_add(grid->cells, text_printable(text));
}

void grid_add_number(Grid *grid, double number, int decimals, const char *unknown)
{
    if (isnan(number)) {
        grid_add(grid, "%s", unknown);
        return;
    }

    /* A small negative number would show as -0.0. */
    bool rounds_to_zero = fabs(number) < pow(10, -decimals) / 2;
    grid_add(grid, "%.*f", decimals, rounds_to_zero ? 0 : number);
}

void grid_add_percent(Grid *grid, double share)
{
    if (isnan(share))
        grid_add(grid, "%s", "unknown");
    else
        grid_add(grid, "%.0f%%", 100 * share);
}

bool grid_column_is_used(const Grid *grid, size_t column)
{
    size_t columns = strlen(grid->alignments);

    for (size_t i = columns + column; i < grid->cells->len; i += columns)
        if (!g_str_equal(grid->cells->pdata[i], ""))
            return true;
    return false;
}

/* In characters; 0 for a column that is left out. */
static int column_width(const Grid *grid, size_t column)
{
    if (!grid_column_is_used(grid, column))
        return 0;

    size_t columns = strlen(grid->alignments);
    int width = 0;
    for (size_t i = column; i < grid->cells->len; i += columns)
        width = MAX(width, (int)g_utf8_strlen(grid->cells->pdata[i], -1));
    return width;
}

/* The padding is counted here, since printf counts bytes and not characters. */
static void append_cell(GString *out, const char *cell, int width, char alignment)
{
    int padding = width - (int)g_utf8_strlen(cell, -1);
    if (alignment == 'r')
        g_string_append_printf(out, "  %*s%s", padding, "", cell);
    else
        g_string_append_printf(out, "  %s%*s", cell, padding, "");
}

char *grid_text(const Grid *grid)
{
    size_t columns = strlen(grid->alignments);
    g_autofree int *widths = g_new0(int, columns);
    for (size_t column = 0; column < columns; column++)
        widths[column] = column_width(grid, column);

    GString *out = g_string_new(NULL);
    for (size_t row_start = 0; row_start < grid->cells->len; row_start += columns) {
        for (size_t column = 0; column < columns; column++)
            if (widths[column])
                append_cell(out, grid->cells->pdata[row_start + column], widths[column],
                            grid->alignments[column]);

        g_strchomp(out->str);
        g_string_set_size(out, strlen(out->str));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

bool grid_has_rows(const Grid *grid)
{
    return grid->cells->len > strlen(grid->alignments);
}
