#include "fuzz/fleet/target_names.h"

#include "base/text.h"

#include <string.h>

static GStrv folders_of(const char *path)
{
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    g_autofree char *folder = g_path_get_dirname(valid);
    return g_strsplit(folder + 1, "/", -1);
}

/* The last folder of its path that is in no twin's path; else the whole path. */
static char *label_of(const Target *target, const GPtrArray *targets)
{
    g_auto(GStrv) folders = folders_of(target->path);

    for (guint i = g_strv_length(folders); i-- > 0;) {
        bool is_its_own = true;
        for (guint j = 0; j < targets->len; j++) {
            const Target *other = targets->pdata[j];
            g_auto(GStrv) others =
                targets_are_twins(target, other) ? folders_of(other->path) : NULL;
            if (others && g_strv_contains((const char **)others, folders[i]))
                is_its_own = false;
        }
        if (is_its_own)
            return g_strdup(folders[i]);
    }

    g_autofree char *digest = text_digest(target->path, strlen(target->path));
    return g_strdup_printf("%s-%.4s", *folders ? folders[g_strv_length(folders) - 1] : "", digest);
}

/* How many of their last folders are the same, with the binary's name as the first. */
static size_t likeness_of(const char *path, const char *other)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_auto(GStrv) other_parts = g_strsplit(other, "/", -1);
    guint end = g_strv_length(parts);
    guint other_end = g_strv_length(other_parts);

    size_t same = 0;
    while (same < MIN(end, other_end) &&
           g_str_equal(parts[end - same - 1], other_parts[other_end - same - 1]))
        same++;
    return same;
}

static bool may_take(const Target *target, const char *name, const char *earlier_path)
{
    const char *label = name + strlen(target->harness);
    g_auto(GStrv) folders = folders_of(target->path);

    return !*label || g_str_equal(target->path, earlier_path) ||
           (*label == '@' && g_strv_contains((const char **)folders, label + 1));
}

/* A fleet and its targets may have moved, so the paths need only end alike. */
static bool take_likest_name(GPtrArray *unnamed, GHashTable *free_names)
{
    g_autoptr(GPtrArray) names = string_map_keys(free_names);
    Target *best = NULL;
    const char *best_name = NULL;
    size_t most = 0;

    for (guint i = 0; i < unnamed->len; i++) {
        Target *target = unnamed->pdata[i];
        for (guint j = 0; j < names->len; j++) {
            const char *name = names->pdata[j];
            const char *path = g_hash_table_lookup(free_names, name);
            size_t likeness = likeness_of(target->path, path);
            if (likeness > most && may_take(target, name, path)) {
                best = target;
                best_name = name;
                most = likeness;
            }
        }
    }
    if (!best)
        return false;

    text_set(&best->name, best_name);
    g_hash_table_remove(free_names, best_name);
    g_ptr_array_remove(unnamed, best);
    return true;
}

static void name_harness(GPtrArray *builds, GHashTable *earlier)
{
    g_autoptr(GPtrArray) unnamed = g_ptr_array_copy(builds, NULL, NULL);
    g_autoptr(GHashTable) free_names = g_hash_table_new(g_str_hash, g_str_equal);
    const char *harness = ((Target *)builds->pdata[0])->harness;

    GHashTableIter all;
    char *name, *path;
    g_hash_table_iter_init(&all, earlier);
    while (g_hash_table_iter_next(&all, (void **)&name, (void **)&path))
        if (g_str_has_prefix(name, harness))
            g_hash_table_insert(free_names, name, path);

    while (take_likest_name(unnamed, free_names))
        continue;

    for (guint i = 0; builds->len > 1 && i < unnamed->len; i++) {
        Target *target = unnamed->pdata[i];
        g_autofree char *label = label_of(target, builds);
        g_free(target->name);
        target->name = g_strconcat(harness, "@", label, NULL);
    }
}

void target_names_assign(GPtrArray *targets, GHashTable *earlier)
{
    g_autoptr(GHashTable) by_harness = string_map_new((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < targets->len; i++) {
        Target *target = targets->pdata[i];
        if (!g_hash_table_contains(by_harness, target->harness))
            g_hash_table_insert(by_harness, g_strdup(target->harness), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_harness, target->harness), target);
    }

    GHashTableIter harnesses;
    GPtrArray *builds;
    g_hash_table_iter_init(&harnesses, by_harness);
    while (g_hash_table_iter_next(&harnesses, NULL, (void **)&builds))
        name_harness(builds, earlier);
}
