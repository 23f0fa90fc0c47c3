#include "fuzz/fleet/discovery.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/fuzztest.h"
#include "fuzz/fleet/state.h"
#include "fuzz/fleet/target_names.h"

#include <string.h>
#include <unistd.h>

#define NAMES_IN_WARNING 5

typedef struct {
    GPtrArray *targets;
    GHashTable *found;   /* the set of their paths */
    GHashTable *earlier; /* the set of the names of the files that were targets once */
    GPtrArray *warnings;
} Search;

static void add_target(Search *search, const char *path, const FuzzerKind *kind)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *real_folder = path_resolve(folder, NULL);

    if (g_hash_table_add(search->found, g_build_filename(real_folder, path_name(absolute), NULL)))
        g_ptr_array_add(search->targets, target_load(absolute, kind, search->warnings));
}

static bool add_folder(Search *search, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, "*");
    g_autoptr(GPtrArray) other_programs = strings_new();
    bool has_target = false;

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;

        const FuzzerKind *kind = target_kind_of(path);
        if (kind && fuzztest_has_scripts(path))
            continue;

        if (kind || g_hash_table_contains(search->earlier, path_name(path))) {
            add_target(search, path, kind);
            has_target = true;
        } else if (!target_is_tool(path) &&
                   (access(path, X_OK) == 0 || !g_file_test(path, G_FILE_TEST_EXISTS))) {
            strings_add(other_programs, path_name(path));
        }
    }

    if (other_programs->len) {
        g_autofree char *names = strings_summary(other_programs, NAMES_IN_WARNING);
        warning_add(search->warnings, "%s: passed over, as no fuzz targets: %s", folder, names);
    }
    if (!has_target)
        return fail(error, "%s: holds no binary that was built for libFuzzer, AFL++ or honggfuzz",
                    folder);
    return true;
}

static bool add_path(Search *search, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s: No such file or directory", path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_folder(search, path, error);

    add_target(search, path, target_kind_of(path));
    return true;
}

const Target *targets_named(const GPtrArray *targets, const char *name)
{
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        if (g_str_equal(target->name, name))
            return target;
    }
    return NULL;
}

static int by_name(const void *left, const void *right)
{
    const Target *one = *(Target *const *)left;
    const Target *other = *(Target *const *)right;
    return strcmp(one->name, other->name);
}

GPtrArray *targets_find(const GPtrArray *paths, const GPtrArray *earlier, GPtrArray *warnings,
                        GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    g_autoptr(GHashTable) found = string_map_new(NULL);
    g_autoptr(GHashTable) files = string_map_new(NULL);
    Search search = {.targets = targets, .found = found, .earlier = files, .warnings = warnings};

    for (guint i = 0; i < earlier->len; i++) {
        const KeptTarget *target = earlier->pdata[i];
        g_hash_table_add(files, g_strdup(*target->path ? path_name(target->path) : target->name));
    }

    for (guint i = 0; i < paths->len; i++)
        if (!add_path(&search, paths->pdata[i], error))
            return NULL;

    target_names_assign(targets, earlier);
    g_ptr_array_sort(targets, by_name);
    for (guint i = 1; i < targets->len; i++) {
        const Target *one = targets->pdata[i - 1];
        const Target *other = targets->pdata[i];
        if (g_str_equal(one->name, other->name))
            return fail_null(error, "%s and %s: would both be called %s; rename one", one->path,
                             other->path, one->name);
    }
    return g_steal_pointer(&targets);
}

/* A target that is its own base would excuse every bug. */
static bool check_base(const GPtrArray *base, const GPtrArray *targets, GPtrArray *warnings,
                       GError **error)
{
    g_autoptr(GPtrArray) lacking = strings_new();

    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        const Target *older = targets_named(base, target->name);
        g_autofree char *path = path_resolve(target->path, NULL);
        g_autofree char *older_path = older ? path_resolve(older->path, NULL) : NULL;

        if (!older)
            strings_add(lacking, target->name);
        else if (path && g_strcmp0(path, older_path) == 0)
            return fail(error,
                        "--base %s: is the target itself; name its build from before the change",
                        older->path);
    }

    g_autofree char *names = strings_summary(lacking, NAMES_IN_WARNING);
    if (lacking->len)
        warning_add(warnings, "--base: lacks these targets, so it excuses none of their bugs: %s",
                    names);
    return true;
}

/* Where a harness has several builds, each needs one for the same fuzzer and sanitizers, and among
 * those takes the one that it would be named like. NULL when there is none. */
static Target *match_base(const Target *target, const GPtrArray *targets, const GPtrArray *base)
{
    bool has_choice = target_has_twin(target, targets);
    Target *lone = NULL;
    Target *alike = NULL;

    for (guint i = 0; i < base->len; i++) {
        Target *older = base->pdata[i];
        if (!g_str_equal(older->harness, target->harness))
            continue;

        has_choice = has_choice || lone;
        lone = older;
        if (g_strcmp0(older->build.traits, target->build.traits) == 0 &&
            (!alike || g_str_equal(older->name, target->name)))
            alike = older;
    }
    return has_choice ? alike : lone;
}

/* Takes over `found`. Returns those that stand for a target, each under that one's name. */
static GPtrArray *name_base(GPtrArray *found, const GPtrArray *targets)
{
    GPtrArray *base = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);

    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        guint position = 0;
        if (!g_ptr_array_find(found, match_base(target, targets, found), &position))
            continue;

        Target *older = g_ptr_array_steal_index(found, position);
        text_set(&older->name, target->name);
        g_ptr_array_add(base, older);
    }
    g_ptr_array_unref(found);
    return base;
}

GPtrArray *targets_find_base(GStrv paths, const GPtrArray *targets, GPtrArray *warnings,
                             GError **error)
{
    g_autoptr(GPtrArray) named = strings_new();
    for (char **path = paths; *path; path++)
        strings_add(named, *path);

    /* What the targets are warned of need not be said of their base again. */
    g_autoptr(GPtrArray) repeated = strings_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) base = targets_find(named, none, repeated, error);
    if (!base) {
        g_prefix_error(error, "--base ");
        return NULL;
    }

    if (base->len == 1 && targets->len == 1 && !g_file_test(*paths, G_FILE_TEST_IS_DIR))
        text_set(&((Target *)base->pdata[0])->harness, ((Target *)targets->pdata[0])->harness);
    base = name_base(base, targets);
    return check_base(base, targets, warnings, error) ? g_steal_pointer(&base) : NULL;
}
