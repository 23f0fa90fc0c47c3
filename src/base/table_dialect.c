#include "base/table_dialect.h"

#include "base/grouped.h"
#include "base/text.h"

#include <string.h>

#define HEADER_SEARCH_LINES 30
#define SEPARATORS ",;\t|"

bool dialect_looks_like_formula(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

char *dialect_column_name(const char *cell)
{
    char *name = g_ascii_strdown(cell + strspn(cell, "#\" "), -1);
    g_strstrip(name);

    g_strdelimit(name, "\"", ' ');
    g_strchomp(name);
    return g_strdelimit(name, " -", '_');
}

size_t dialect_line_length(const char *text, size_t available)
{
    const char *newline = memchr(text, '\n', available);
    size_t length = newline ? (size_t)(newline - text) + 1 : available;

    const char *carriage = memchr(text, '\r', length);
    if (carriage && carriage + 1 != newline)
        return (size_t)(carriage - text) + 1;
    return length;
}

static bool line_has_column(const char *line, char separator, const char *key)
{
    g_auto(GStrv) cells = g_strsplit(line, (char[]){separator, '\0'}, TABLE_MAX_COLUMNS);
    g_autofree char *names = g_strdelimit(g_strdup(key), "|", ' ');

    for (char **cell = cells; *cell; cell++) {
        g_autofree char *name = dialect_column_name(*cell);
        if (text_is_one_of(name, names))
            return true;
    }
    return false;
}

char dialect_find_header(const Input *input, const char *key, size_t *lines_above)
{
    size_t left;
    const char *text = input_head(input, &left);

    *lines_above = 0;
    while (left && *lines_above < HEADER_SEARCH_LINES) {
        size_t length = dialect_line_length(text, left);
        g_autofree char *line = g_strndup(text, length);
        for (const char *separator = SEPARATORS; *separator; separator++)
            if (line_has_column(line, *separator, key))
                return *separator;

        text += length;
        left -= length;
        *lines_above += 1;
    }
    return 0;
}

/* 0.5 or 1.234.567 in any of the first rows settles what 1.800 means. */
char dialect_find_decimal_mark(const Input *input, char separator)
{
    size_t length;
    const char *head = input_head(input, &length);
    g_auto(GStrv) cells = g_strsplit_set(head, (char[]){separator, '\r', '\n', '\0'}, -1);
    char found = 0;

    /* The last cell is left out, since it may be cut off. */
    for (size_t i = 0; cells[i] && cells[i + 1]; i++) {
        g_strdelimit(cells[i], "\"", ' ');
        char mark = grouped_decimal_mark(g_strstrip(cells[i]));
        if (!mark)
            continue;

        if (found && mark != found)
            return 0;
        found = mark;
    }
    return found;
}
