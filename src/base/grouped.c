#include "base/grouped.h"

#include "base/text.h"

#include <string.h>

#define DIGITS "0123456789"
#define GROUP_DIGITS 3

/* Could the `count` digits at `digits` stand before a thousands mark? */
static bool can_be_first_group(const char *digits, size_t count)
{
    return count >= 1 && count <= GROUP_DIGITS && *digits != '0';
}

bool grouped_is_ambiguous(const char *text)
{
    if (*text == '-')
        text++;

    size_t leading = strspn(text, DIGITS);
    if (!can_be_first_group(text, leading) || (text[leading] != '.' && text[leading] != ','))
        return false;

    const char *group = text + leading + 1;
    return strspn(group, DIGITS) == GROUP_DIGITS && !group[GROUP_DIGITS];
}

/* The bytes of the mark between two groups of digits at `text`, or 0. */
static size_t group_mark_length(const char *text, char decimal_mark)
{
    /* The last three are the no-break space, its narrow form and the typographic apostrophe. */
    static const char *const marks[] = {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"};

    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        size_t length = strlen(marks[i]);
        if (*text != decimal_mark && strncmp(text, marks[i], length) == 0 &&
            strspn(text + length, DIGITS) == GROUP_DIGITS)
            return length;
    }
    return 0;
}

bool grouped_to_number(const char *text, char decimal_mark, double *number)
{
    size_t sign_length = *text == '-' ? 1 : 0;
    size_t leading = strspn(text + sign_length, DIGITS);
    bool has_groups = can_be_first_group(text + sign_length, leading);
    g_autoptr(GString) plain = g_string_new_len(text, (gssize)(sign_length + leading));
    text += sign_length + leading;

    while (has_groups && group_mark_length(text, decimal_mark)) {
        text += group_mark_length(text, decimal_mark);
        g_string_append_len(plain, text, GROUP_DIGITS);
        text += GROUP_DIGITS;
    }

    if (*text == decimal_mark) {
        g_string_append_c(plain, '.');
        text++;
    }
    if (strpbrk(text, ".,"))
        return false;

    g_string_append(plain, text);
    return text_to_number(plain->str, number);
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
