#include "predict/advice/repository.h"

#include "base/text.h"
#include "program/changes.h"
#include "program/function_index.h"
#include "program/git.h"
#include "program/paths.h"

#include <string.h>

static const char *const list_whole_repository[] = {"ls-files", "-z", "--full-name", ":/", NULL};
static const char *const list_this_folder[] = {"ls-files", "-z", "--cached", NULL};

/* Runs one of the two commands above, which end each path with a NUL. */
static GPtrArray *tracked_files(const char *folder, const char *const *command, GError **error)
{
    g_autoptr(GString) list = git_run(folder, command, error);
    if (!list)
        return NULL;

    GPtrArray *files = strings_new();
    for (size_t start = 0; start < list->len; start += strlen(&list->str[start]) + 1)
        strings_add(files, &list->str[start]);
    return files;
}

GHashTable *repository_paths(const Facts *facts, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) tracked = tracked_files(folder, list_whole_repository, error);
    if (!tracked)
        return NULL;

    g_autoptr(GPtrArray) files = facts_files(facts);
    g_autoptr(PathMatches) matches = paths_match(tracked, files, "");

    GHashTable *paths = string_map_new(g_free);
    for (guint i = 0; i < tracked->len; i++) {
        const char *path = tracked->pdata[i];
        const char *file = g_hash_table_lookup(matches->files, path);
        if (file && g_str_has_suffix(path, file))
            g_hash_table_insert(paths, g_strdup(file), g_strdup(path));
    }
    return paths;
}

/* All the tracked files take part, so that tests/util.c is not taken for src/util.c. */
static PathMatches *match_changed_files(const Facts *facts, const char *folder,
                                        const GArray *changes, GError **error)
{
    g_autoptr(GPtrArray) paths = tracked_files(folder, list_this_folder, error);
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

/* The row of a changed function, which must be in the very file that changed; or negative. */
static gssize row_of_change(const Facts *facts, FunctionIndex *index, const PathMatches *matches,
                            const ChangedFunction *change)
{
    const char *file = g_hash_table_lookup(matches->files, change->file);
    if (!file)
        return FUNCTION_ABSENT;

    gssize row = function_index_find(index, file, change->name, change->last_line);
    if (row < 0 || !g_str_equal(facts_name(facts, row)->file, file))
        return FUNCTION_ABSENT;
    return row;
}

bool *repository_changes(const Facts *facts, const char *folder, const char *range,
                         GPtrArray *unmatched, GError **error)
{
    g_autoptr(GArray) changes = changes_of_range(folder, range, error);
    if (!changes)
        return NULL;

    g_autoptr(PathMatches) matches = match_changed_files(facts, folder, changes, error);
    if (!matches)
        return NULL;

    g_autoptr(FunctionIndex) index = facts_index(facts);
    bool *is_changed = g_new0(bool, facts->dataset->rows);

    for (guint i = 0; i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        gssize row = row_of_change(facts, index, matches, change);
        if (row >= 0)
            is_changed[row] = true;
        else
            g_ptr_array_add(unmatched, g_strconcat(change->file, ":", change->name, NULL));
    }
    return is_changed;
}
