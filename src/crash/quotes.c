#include "crash/quotes.h"

#include <string.h>

/* "0x58,0xa," */
static bool is_hex_dump(const char *line)
{
    return g_str_has_prefix(line, "0x") && g_str_has_suffix(line, ",") &&
           strspn(line, "0123456789abcdefx,") == strlen(line);
}

bool log_line_is_quote(const GPtrArray *lines, guint index)
{
    const char *line = lines->pdata[index];

    bool names_mutations = strstr(line, "MS: ") && strstr(line, " DE: \"");
    bool recommends_word = *line == '"' && strstr(line, "\" # Uses: ");
    if (names_mutations || recommends_word)
        return true;

    /* A short input is printed in hexadecimal, and then as text. */
    return index > 0 && is_hex_dump(lines->pdata[index - 1]);
}
