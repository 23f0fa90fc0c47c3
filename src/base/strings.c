#include "base/strings.h"

#include <stdbool.h>
#include <string.h>

GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void strings_add(GPtrArray *strings, const char *text)
{
    g_ptr_array_add(strings, g_strdup(text));
}

void strings_add_printf(GPtrArray *strings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, args));
    va_end(args);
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
    guint position;
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, &position))
        return -1;
    return (int)position;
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

static gboolean key_matches_in_any_case(void *key, void *value G_GNUC_UNUSED, void *wanted)
{
    return g_ascii_strcasecmp(key, wanted) == 0;
}

void *string_map_find(GHashTable *map, const char *key)
{
    void *value = g_hash_table_lookup(map, key);
    if (value)
        return value;
    return g_hash_table_find(map, key_matches_in_any_case, (void *)key);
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

    g_hash_table_iter_init(&iter, map);
    while (g_hash_table_iter_next(&iter, &key, NULL))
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
    size_t left = tally_get(tally, *(char *const *)a);
    size_t right = tally_get(tally, *(char *const *)b);
    return (left < right) - (left > right);
}

GPtrArray *tally_ranking(GHashTable *tally)
{
    GPtrArray *keys = string_map_keys(tally);
    g_ptr_array_sort_with_data(keys, highest_count_first, tally);
    return keys;
}

static void content_free(GString *content)
{
    g_string_free(content, true);
}

GPtrArray *contents_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)content_free);
}
