#include "report/grid.h"

#include <math.h>
#include <string.h>

Grid *grid_new(const char *header)
{
    g_auto(GStrv) names = g_strsplit(header, "|", -1);
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){g_strnfill(g_strv_length(names), 'l'), strings_new()};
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
    if (isnan(number))
        grid_add(grid, "%s", unknown);
    else
        grid_add(grid, "%.*f", decimals, fabs(number) < pow(10, -decimals) / 2 ? 0 : number);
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
    size_t width = strlen(grid->alignments);
    for (size_t i = width + column; i < grid->cells->len; i += width)
        if (*(char *)grid->cells->pdata[i])
            return true;
    return false;
}

char *grid_text(const Grid *grid)
{
    size_t columns = strlen(grid->alignments);
    g_autofree int *widths = g_new0(int, columns);
    for (size_t column = 0; column < columns; column++)
        for (size_t i = grid_column_is_used(grid, column) ? column : grid->cells->len;
             i < grid->cells->len; i += columns)
            widths[column] = MAX(widths[column], (int)g_utf8_strlen(grid->cells->pdata[i], -1));
    GString *out = g_string_new(NULL);
    for (size_t row = 0; row < grid->cells->len; row += columns) {
        for (size_t column = 0; column < columns; column++) {
            const char *cell = grid->cells->pdata[row + column];
            int padding = widths[column] - (int)g_utf8_strlen(cell, -1);
            bool right = grid->alignments[column] == 'r';
            if (widths[column])
                g_string_append_printf(out, "  %*s%s%*s", right ? padding : 0, "", cell,
                                       right ? 0 : padding, "");
        }
        g_string_set_size(out, strlen(g_strchomp(out->str)));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
