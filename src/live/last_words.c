#include "live/last_words.h"

#include "base/input.h"
#include "base/text.h"

#include <string.h>

#define LAST_LINES 60

char *last_words(const char *log)
{
    g_autoptr(Input) input = input_open(log, NULL);
    g_autoptr(GPtrArray) lines = input ? input_lines(input, NULL) : NULL;
    if (!lines || !lines->len)
        return g_strdup("");

    const char *found = lines->pdata[lines->len - 1];
    for (guint i = MAX(lines->len, LAST_LINES) - LAST_LINES; i < lines->len; i++)
        if (strstr(lines->pdata[i], "ABORT :") || strstr(lines->pdata[i], "ERROR") ||
            strstr(lines->pdata[i], "SUMMARY: "))
            found = lines->pdata[i];
    return text_without_colours(found);
}
