/* Reads the values of options, with errors that say what to type. */
#include "cli/cli.h"

char *cli_hint(const char *typed, const GPtrArray *candidates)
{
    const char *nearest = text_nearest(typed, candidates);
    if (!nearest)
        return g_strdup("");
    return g_strdup_printf("; did you mean %s?", nearest);
}

bool cli_count(const char *flag, const char *text, size_t least, size_t most, size_t *count,
               GError **error)
{
    if (!text)
        return true;

    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        return misuse(error, "%s: expected a whole number from %zu to %zu; got '%s'", flag, least,
                      most, text);

    *count = number;
    return true;
}

bool cli_share(const char *flag, const char *text, double *share, GError **error)
{
    if (!text || text_to_share(text, share))
        return true;
    return misuse(error,
                  "%s: expected a number from 0 to 1, such as 0.3, or a percentage, such as 30%%; "
                  "got '%s'",
                  flag, text);
}

bool cli_duration(const char *flag, const char *text, double *seconds, GError **error)
{
    if (!text || text_to_duration(text, seconds))
        return true;
    return misuse(error,
                  "%s: expected a duration with a unit, such as 90s, 15m, 2h or 1d; got '%s'", flag,
                  text);
}

bool cli_positive_duration(const char *flag, const char *text, double *seconds, GError **error)
{
    if (!cli_duration(flag, text, seconds, error))
        return false;
    if (!text || *seconds > 0)
        return true;
    return misuse(error, "%s: expected a duration above 0; got '%s'", flag, text);
}

bool cli_amount(const char *flag, const char *text, double *amount, GError **error)
{
    if (!text)
        return true;
    if (text_to_number(text, amount) && *amount >= 0)
        return true;
    return misuse(error, "%s: expected a number of 0 or more; got '%s'", flag, text);
}

bool cli_choice(const char *flag, const char *text, const char *choices, size_t *choice,
                GError **error)
{
    if (!text)
        return true;

    g_auto(GStrv) words = g_strsplit(choices, " ", -1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (size_t i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], text) == 0) {
            *choice = i;
            return true;
        }
        g_ptr_array_add(candidates, words[i]);
    }

    g_autofree char *hint = cli_hint(text, candidates);
    g_autofree char *list = g_strjoinv(", ", words);
    return misuse(error, "%s: expected one of %s; got '%s'%s", flag, list, text, hint);
}
