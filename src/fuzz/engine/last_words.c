#include "fuzz/engine/last_words.h"

#include "base/input.h"
#include "base/text.h"

#include <string.h>

#define LAST_LINES 60

static bool is_complaint(const char *line)
{
    return strstr(line, "ABORT :") || strstr(line, "ERROR") || strstr(line, "SUMMARY: ");
}

char *last_words(const char *log)
{
    g_autoptr(Input) input = input_open(log, NULL);
    if (!input)
        return g_strdup("");

    g_autoptr(GPtrArray) lines = input_lines(input, NULL);
    if (!lines || !lines->len)
        return g_strdup("");

    const char *found = lines->pdata[lines->len - 1];
    guint first = lines->len > LAST_LINES ? lines->len - LAST_LINES : 0;
    for (guint i = first; i < lines->len; i++)
        if (is_complaint(lines->pdata[i]))
            found = lines->pdata[i];

    return text_without_colours(found);
}
