#include "base/table.h"

#include "base/table_dialect.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static bool needs_quotes(const char *text)
{
    size_t length = strlen(text);
    bool has_outer_blank = length && (text[0] == ' ' || text[length - 1] == ' ');
    return has_outer_blank || strpbrk(text, ",;\t\"\r\n");
}

void table_put_text(GString *out, const char *text)
{
    bool is_quoted = needs_quotes(text);
    if (is_quoted)
        g_string_append_c(out, '"');

    double number;
    if (dialect_looks_like_formula(text) && !text_to_number(text, &number))
        g_string_append_c(out, '\'');

    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append(out, is_quoted ? "\"," : ",");
}

void table_put_number(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    /* A single digit is common, and much faster to write by hand. */
    if (number >= 0 && number <= 9 && number == (int)number)
        g_string_append_c(out, (char)('0' + (int)number));
    else if (!isnan(number))
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.10g", number));
    g_string_append_c(out, ',');
}

void table_put_rounded(GString *out, double number, int decimals)
{
    double scale = pow(10, decimals);
    table_put_number(out, round(number * scale) / scale);
}

void table_put_header(GString *out, const char *blank_separated_names)
{
    g_autofree char *names = g_strdelimit(g_strdup(blank_separated_names), " ", ',');
    g_string_append_printf(out, "%s\n", names);
}

void table_end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}
