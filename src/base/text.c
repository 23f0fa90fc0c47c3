#include "base/text.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void strings_add(GPtrArray *strings, const char *text)
{
    g_ptr_array_add(strings, g_strdup(text));
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

int strings_find(const GPtrArray *strings, const char *text)
{
    guint at;
    return g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, &at) ? (int)at
                                                                                          : -1;
}

char *strings_summary(const GPtrArray *strings, size_t shown)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(shown, strings->len); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)strings->pdata[i]);
    if (strings->len > shown)
        g_string_append_printf(text, " and %zu more", strings->len - shown);
    return g_string_free(text, false);
}

GHashTable *string_map_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static gboolean is_named(void *key, void *value G_GNUC_UNUSED, void *wanted)
{
    return g_ascii_strcasecmp(key, wanted) == 0;
}

void *string_map_find(GHashTable *map, const char *key)
{
    void *value = g_hash_table_lookup(map, key);
    return value ? value : g_hash_table_find(map, is_named, (void *)key);
}

size_t string_number(GHashTable *numbers, const char *text)
{
    void *number;
    if (!g_hash_table_lookup_extended(numbers, text, NULL, &number)) {
        number = GSIZE_TO_POINTER(g_hash_table_size(numbers));
        g_hash_table_insert(numbers, g_strdup(text), number);
    }
    return GPOINTER_TO_SIZE(number);
}

GPtrArray *string_map_keys(GHashTable *map)
{
    GPtrArray *keys = strings_new();
    GHashTableIter iter;
    void *key;
    for (g_hash_table_iter_init(&iter, map); g_hash_table_iter_next(&iter, &key, NULL);)
        strings_add(keys, key);
    strings_sort(keys);
    return keys;
}

size_t tally_get(GHashTable *tally, const char *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(tally, key));
}

size_t tally_add(GHashTable *tally, const char *key, size_t amount)
{
    size_t count = tally_get(tally, key) + amount;
    g_hash_table_insert(tally, g_strdup(key), GSIZE_TO_POINTER(count));
    return count;
}

static int highest_count_first(const void *a, const void *b, void *tally)
{
    size_t left = tally_get(tally, *(char *const *)a), right = tally_get(tally, *(char *const *)b);
    return (left < right) - (left > right);
}

GPtrArray *tally_ranking(GHashTable *tally)
{
    GPtrArray *keys = string_map_keys(tally);
    g_ptr_array_sort_with_data(keys, highest_count_first, tally);
    return keys;
}

bool text_in(const char *word, const char *words)
{
    size_t length = strlen(word);
    if (length == 0 || strchr(word, ' '))
        return false;
    for (const char *at = words; (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

bool text_matches_any(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

char *text_printable(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
    for (char *c = copy; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    return copy;
}

char *text_without_colours(const char *line)
{
    GString *plain = g_string_new(NULL);

    while (*line) {
        if (line[0] != '\033' || line[1] != '[') {
            g_string_append_c(plain, *line++);
            continue;
        }
        line += 2 + strspn(line + 2, "0123456789;?");
        line += *line != '\0';
    }
    return g_strchomp(g_string_free(plain, false));
}

void text_set(char **owned, const char *text)
{
    g_autofree char *before = *owned;
    *owned = g_strdup(text);
}

char *text_digest(const char *bytes, size_t length)
{
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, length);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t width = strlen(b);
    g_autofree size_t *row = g_new(size_t, width + 1);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

const char *text_nearest(const char *typed, const GPtrArray *candidates)
{
    const char *nearest = NULL;
    size_t best = 6;
    for (size_t i = 0; i < candidates->len; i++) {
        /* Of two that are as near, swapped letters are the likelier slip. */
        size_t distance = 2 * edit_distance(typed, candidates->pdata[i]) +
                          (strspn(candidates->pdata[i], typed) < strlen(candidates->pdata[i]));
        if (distance < best) {
            best = distance;
            nearest = candidates->pdata[i];
        }
    }
    return nearest;
}

bool text_to_number(const char *text, double *number)
{
    /* Most cells of a large table are short plain decimals. With at most 15 digits both operands
     * of the division are exact, so the result is the one strtod gives, several times sooner. */
    double digits = 0, scale = 1;
    const char *c = text;
    for (; g_ascii_isdigit(*c); c++)
        digits = digits * 10 + (*c - '0');
    if (c > text && *c == '.')
        for (c++; g_ascii_isdigit(*c); c++, scale *= 10)
            digits = digits * 10 + (*c - '0');
    if (c > text && !*c && c - text <= 15) {
        *number = digits / scale;
        return true;
    }
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end > text && !*end && isfinite(*number);
}

bool text_to_bool(const char *text, bool *value)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    double number;
    if (text_to_number(text, &number)) {
        *value = number == 1;
        return number == 0 || number == 1;
    }
    *value = text_in(word, "yes y true t");
    return *value || text_in(word, "no n false f");
}

static const struct {
    char letter;
    double seconds;
} units[] = {{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};

bool text_to_duration(const char *text, double *seconds)
{
    *seconds = 0;
    if (g_str_equal(text, "0"))
        return true;
    do {
        g_autofree char *digits = g_strndup(text, strspn(text, "0123456789."));
        double amount, unit_s = 0;
        text += strlen(digits);
        text += strspn(text, " ");
        for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
            if (g_ascii_tolower(*text) == units[i].letter)
                unit_s = units[i].seconds;
        if (unit_s == 0 || !text_to_number(digits, &amount))
            return false;
        *seconds += amount * unit_s;
    } while (*++text);
    return isfinite(*seconds);
}

bool text_to_share(const char *text, double *share)
{
    bool percent = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strndup(text, strlen(text) - percent);
    if (!text_to_number(g_strstrip(number), share))
        return false;
    *share /= percent ? 100 : 1;
    return *share >= 0 && *share <= 1;
}

ShortText duration_text(double seconds)
{
    ShortText out;
    double size = fabs(seconds);
    size_t unit = size >= 3600 ? 1 : size >= 600 ? 2 : 3;
    /* Adding 0 turns a rounded -0 into 0. */
    g_snprintf(out.text, sizeof out.text, "%g %s",
               round(seconds / units[unit].seconds * 10) / 10 + 0.0,
               unit == 1   ? "h"
               : unit == 2 ? "min"
                           : "s");
    return out;
}
