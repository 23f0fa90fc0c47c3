#include "advice/repository.h"

#include "base/text.h"
#include "features/changes.h"
#include "features/git.h"
#include "program/function_index.h"
#include "program/paths.h"

#include <string.h>

static GPtrArray *tracked_files(const char *folder, bool from_root, GError **error)
{
    const char *words[] = {"ls-files", "-z", from_root ? "--full-name" : "--cached", ":/", NULL};
    if (!from_root)
        words[3] = NULL;
    g_autoptr(GString) list = git_run(folder, words, error);
    if (!list)
        return NULL;

    GPtrArray *files = strings_new();
    for (const char *file = list->str; file < list->str + list->len; file += strlen(file) + 1)
        strings_add(files, file);
    return files;
}

GHashTable *repository_paths(const Facts *facts, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) tracked = tracked_files(folder, true, error);
    if (!tracked)
        return NULL;

    g_autoptr(GPtrArray) files = facts_files(facts);
    g_autoptr(PathMatches) matches = paths_match(tracked, files, "");
    GHashTable *paths = string_map_new(g_free);
    for (guint i = 0; i < tracked->len; i++) {
        const char *file = g_hash_table_lookup(matches->files, tracked->pdata[i]);
        if (file && g_str_has_suffix(tracked->pdata[i], file))
            g_hash_table_insert(paths, g_strdup(file), g_strdup(tracked->pdata[i]));
    }
    return paths;
}

/* All the tracked files take part, so that tests/util.c is not taken for src/util.c. */
static PathMatches *match_changed_files(const Facts *facts, const char *folder,
                                        const GArray *changes, GError **error)
{
    g_autoptr(GPtrArray) paths = tracked_files(folder, false, error);
    if (!paths)
        return NULL;
    for (guint i = 0; i < changes->len; i++)
        strings_add(paths, g_array_index(changes, ChangedFunction, i).file);

    g_autoptr(GPtrArray) files = facts_files(facts);
    g_autoptr(PathMatches) matches = paths_match(paths, files, "");
    if (!g_hash_table_size(matches->files))
        return fail_null(error, "%s: holds no file of the table; name the project with --repo",
                         folder);
    return g_steal_pointer(&matches);
}

bool *repository_changes(const Facts *facts, const char *folder, const char *range,
                         GPtrArray *strangers, GError **error)
{
    g_autoptr(GArray) changes = changes_of_range(folder, range, error);
    g_autoptr(PathMatches) matches =
        changes ? match_changed_files(facts, folder, changes, error) : NULL;
    if (!matches)
        return NULL;

    g_autoptr(FunctionIndex) index = facts_index(facts);
    bool *is_changed = g_new0(bool, facts->dataset->rows);
    for (guint i = 0; i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        const char *file = g_hash_table_lookup(matches->files, change->file);
        gssize row = file ? function_index_find(index, file, change->name, change->last_line)
                          : FUNCTION_ABSENT;

        if (row >= 0 && g_str_equal(facts_name(facts, row)->file, file))
            is_changed[row] = true;
        else
            g_ptr_array_add(strangers, g_strconcat(change->file, ":", change->name, NULL));
    }
    return is_changed;
}
