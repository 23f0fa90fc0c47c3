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

/* Up to an end of line that no backslash continues, or to the character `end` and with it. So a
 * stray quote spoils no more than its line. */
static size_t length_in_line(const char *text, char end)
{
    size_t length = 1;

    while (text[length] && text[length] != end && text[length] != '\n') {
        if (text[length] == '\\' && text[length + 1])
            length += strncmp(text + length + 1, "\r\n", 2) == 0 ? 2 : 1;
        length++;
    }
    return length + (end && text[length] == end);
}

static size_t length_through(const char *text, size_t opening_length, const char *closing)
{
    const char *end = strstr(text + opening_length, closing);
    return end ? (size_t)(end - text) + strlen(closing) : strlen(text);
}

/* A word or a number is taken whole, since it may open a raw string or hold digit separators. */
static size_t token_length(const char *text)
{
    if (*text == '"' || *text == '\'')
        return length_in_line(text, *text);

    size_t length = identifier_length(text);
    while (g_ascii_isdigit(*text) && text[length] == '\'' && g_ascii_isalnum(text[length + 1]))
        length += 1 + identifier_length(text + length + 1);
    if (!length || length > strlen("u8R") || text[length - 1] != 'R' || text[length] != '"')
        return MAX(length, 1);

    const char *delimiter = text + length + 1;
    int delimiter_length = (int)strcspn(delimiter, "( \"\n");
    g_autofree char *closing = g_strdup_printf(")%.*s\"", delimiter_length, delimiter);
    return delimiter[delimiter_length] == '(' ? length_through(text, length, closing) : length;
}

GString *c_text_bare(const char *text)
{
    GString *bare = g_string_new(NULL);

    for (const char *at = text; *at;) {
        size_t length = g_ascii_isspace(*at) ? 1 : 0;
        if (strncmp(at, "/*", 2) == 0)
            length = length_through(at, 2, "*/");
        else if (strncmp(at, "//", 2) == 0)
            length = length_in_line(at, '\0');

        bool is_code = !length;
        for (const char *end = at + (is_code ? token_length(at) : length); at < end; at++)
            if (*at == '\n' || (is_code && *at != '\r'))
                g_string_append_c(bare, *at);
    }
    return bare;
}
