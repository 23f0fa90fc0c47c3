#include "program/c_text.h"

#include <stdbool.h>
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

/* A literal ends with its line at the latest, so that a stray quote spoils no more than that. */
static size_t literal_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != *text && text[length] != '\n')
        length += text[length] == '\\' && text[length + 1] && text[length + 1] != '\n' ? 2 : 1;
    return length + (text[length] == *text);
}

GPtrArray *c_text_bare_lines(const char *text)
{
    GPtrArray *lines = strings_new();
    g_autoptr(GString) line = g_string_new(NULL);
    bool is_in_comment = false;

    strings_add(lines, "");
    for (const char *at = text; *at;) {
        size_t length = 1;

        if (*at == '\n') {
            strings_add(lines, line->str);
            g_string_truncate(line, 0);
        } else if (strncmp(at, is_in_comment ? "*/" : "/*", 2) == 0) {
            is_in_comment = !is_in_comment;
            length = 2;
        } else if (!is_in_comment && strncmp(at, "//", 2) == 0) {
            length = strcspn(at, "\n");
        } else if (!is_in_comment && !g_ascii_isspace(*at)) {
            length = *at == '"' || *at == '\'' ? literal_length(at) : 1;
            g_string_append_len(line, at, (gssize)length);
        }
        at += length;
    }

    strings_add(lines, line->str);
    return lines;
}
