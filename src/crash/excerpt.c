#include "crash/excerpt.h"

#include "crash/report.h"

/* The lines before a report hold the message of an assertion, an exception or a panic. */
#define LINES_BEFORE 6

char *crash_excerpt(const GPtrArray *lines)
{
    g_autoptr(Crash) crash = crash_parse(lines);
    if (!crash->kind)
        return NULL;

    GString *text = g_string_new(NULL);
    size_t first = crash->first_line > LINES_BEFORE ? crash->first_line - LINES_BEFORE : 0;
    for (size_t i = first; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)lines->pdata[i]);
    return g_string_free(text, false);
}
