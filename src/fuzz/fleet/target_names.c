#include "fuzz/fleet/target_names.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/state.h"

#include <limits.h>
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

/* How surely the target is this earlier one; 0 when it is not. After a move, a build is known by
 * its fuzzer and its sanitizers, and then by the end of its path. */
static size_t claim_to(const Target *target, const KeptTarget *earlier)
{
    if (!g_str_equal(path_name(earlier->path), path_name(target->path)) &&
        !g_str_equal(earlier->name, target->harness))
        return 0;
    if (g_str_equal(earlier->path, target->path))
        return G_MAXSIZE;

    const char *label = earlier->name + MIN(strlen(target->harness), strlen(earlier->name));
    g_auto(GStrv) folders = folders_of(target->path);
    bool is_alike = g_strcmp0(earlier->build.traits, target->build.traits) == 0;
    bool is_named_so = !*label || g_strv_contains((const char **)folders, label + 1);
    if (!is_named_so && (!is_alike || file_written_ns(earlier->path) >= 0))
        return 0;
    return 1 + likeness_of(target->path, earlier->path) + (is_alike ? PATH_MAX : 0);
}

static bool take_surest_name(GPtrArray *unnamed, GPtrArray *unclaimed)
{
    Target *best = NULL;
    KeptTarget *claimed = NULL;
    size_t surest = 0;

    for (guint i = 0; i < unnamed->len; i++) {
        for (guint j = 0; j < unclaimed->len; j++) {
            size_t claim = claim_to(unnamed->pdata[i], unclaimed->pdata[j]);
            if (claim > surest) {
                best = unnamed->pdata[i];
                claimed = unclaimed->pdata[j];
                surest = claim;
            }
        }
    }
    if (!best)
        return false;

    text_set(&best->name, claimed->name);
    g_ptr_array_remove(unclaimed, claimed);
    g_ptr_array_remove(unnamed, best);
    return true;
}

static void name_harness(GPtrArray *builds, const GPtrArray *earlier)
{
    g_autoptr(GPtrArray) unnamed = g_ptr_array_copy(builds, NULL, NULL);
    g_autoptr(GPtrArray) unclaimed = g_ptr_array_copy((GPtrArray *)earlier, NULL, NULL);
    while (take_surest_name(unnamed, unclaimed))
        continue;

    for (guint i = 0; builds->len > 1 && i < unnamed->len; i++) {
        Target *target = unnamed->pdata[i];
        g_autofree char *label = label_of(target, builds);
        g_free(target->name);
        target->name = g_strconcat(target->harness, "@", label, NULL);
    }
}

void target_names_assign(GPtrArray *targets, const GPtrArray *earlier)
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
