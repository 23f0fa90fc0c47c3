#include "program/c_text.h"

#include <glib.h>
#include <string.h>

size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

const char *directive_argument(const char *line, const char *name)
{
    const char *hash = skip_blanks(line);
    if (*hash != '#')
        return NULL;

    const char *keyword = skip_blanks(hash + 1);
    size_t length = strlen(name);
    if (identifier_length(keyword) != length || strncmp(keyword, name, length) != 0)
        return NULL;

    return skip_blanks(keyword + length);
}
