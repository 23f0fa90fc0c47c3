#include "stopping/timeline/fuzzer_stats.h"

#include "base/input.h"
#include "base/text.h"

#include <math.h>

GHashTable *fuzzer_stats_load(const char *folder)
{
    GHashTable *stats = string_map_new(g_free);
    g_autofree char *path = g_build_filename(folder, "fuzzer_stats", NULL);
    g_autoptr(Input) input = input_open(path, NULL);
    if (!input)
        return stats;

    g_autoptr(GPtrArray) lines = input_lines(input, NULL);
    if (!lines)
        return stats;

    for (guint i = 0; i < lines->len; i++) {
        g_auto(GStrv) parts = g_strsplit(lines->pdata[i], ":", 2);
        if (!parts[0] || !parts[1])
            continue;

        const char *name = g_strstrip(parts[0]);
        const char *value = g_strstrip(parts[1]);
        g_hash_table_insert(stats, g_strdup(name), g_strdup(value));
    }
    return stats;
}

double fuzzer_stats_number(GHashTable *stats, const char *name)
{
    const char *text = g_hash_table_lookup(stats, name);
    if (!text)
        return NAN;

    double number;
    if (!text_to_number(text, &number))
        return NAN;
    return number;
}

double fuzzer_stats_read_number(const char *folder, const char *name)
{
    g_autoptr(GHashTable) stats = fuzzer_stats_load(folder);
    return fuzzer_stats_number(stats, name);
}

char *fuzzer_stats_read_text(const char *folder, const char *name)
{
    g_autoptr(GHashTable) stats = fuzzer_stats_load(folder);
    return g_strdup(g_hash_table_lookup(stats, name));
}
