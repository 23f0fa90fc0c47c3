#include "base/grouped.h"

#include "base/text.h"

#include <string.h>

#define DIGITS "0123456789"

bool grouped_is_ambiguous(const char *text)
{
    text += *text == '-';
    size_t leading = strspn(text, DIGITS);
    if (leading < 1 || leading > 3 || *text == '0' ||
        (text[leading] != '.' && text[leading] != ','))
        return false;

    const char *group = text + leading + 1;
    return strspn(group, DIGITS) == 3 && !group[3];
}

/* The bytes of the mark between two groups of digits at `text`, or 0. */
static size_t group_mark_length(const char *text, char decimal_mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"};

    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        size_t length = strlen(marks[i]);
        if (*text != decimal_mark && strncmp(text, marks[i], length) == 0 &&
            strspn(text + length, DIGITS) == 3)
            return length;
    }
    return 0;
}

bool grouped_to_number(const char *text, char decimal_mark, double *number)
{
    size_t sign = *text == '-', leading = strspn(text + sign, DIGITS);
    bool has_groups = leading >= 1 && leading <= 3 && text[sign] != '0';
    g_autoptr(GString) plain = g_string_new_len(text, (gssize)(sign + leading));
    text += sign + leading;

    while (has_groups && group_mark_length(text, decimal_mark)) {
        text += group_mark_length(text, decimal_mark);
        g_string_append_len(plain, text, 3);
        text += 3;
    }

    if (*text == decimal_mark) {
        g_string_append_c(plain, '.');
        text++;
    }
    return !strpbrk(text, ".,") && text_to_number(g_string_append(plain, text)->str, number);
}

char grouped_decimal_mark(const char *text)
{
    double number;
    bool fits_point = grouped_to_number(text, '.', &number);
    bool fits_comma = grouped_to_number(text, ',', &number);

    if (fits_point == fits_comma)
        return 0;
    return fits_point ? '.' : ',';
}
