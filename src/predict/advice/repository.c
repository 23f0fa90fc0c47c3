#include "predict/advice/repository.h"

#include "base/text.h"
#include "program/changes.h"
#include "program/function_index.h"
#include "program/git.h"
#include "program/paths.h"

#include <string.h>

/* The join of a change to the rows of a table. */
typedef struct {
    const Facts *facts;
    const PathMatches *matches;
    GHashTable *rows_by_file; /* the table's file -> GArray of guint32 */
    GHashTable *stale_paths;  /* changed files of which the table lacks a function or its lines */
    bool *is_changed;
} Join;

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
static PathMatches *match_changed_files(const Facts *facts, const char *folder, const GArray *lines,
                                        GError **error)
{
    g_autoptr(GPtrArray) paths = tracked_files(folder, list_this_folder, error);
    if (!paths)
        return NULL;

    for (guint i = 0; i < lines->len; i++) {
        const char *file = g_array_index(lines, ChangedLines, i).file;
        if (i == 0 || !g_str_equal(file, g_array_index(lines, ChangedLines, i - 1).file))
            strings_add(paths, file);
    }

    g_autoptr(GPtrArray) files = facts_files(facts);
    g_autoptr(PathMatches) matches = paths_match(paths, files, "");
    if (!g_hash_table_size(matches->files))
        return fail_null(error, "%s: holds no file of the table; name the project with --repo",
                         folder);
    return g_steal_pointer(&matches);
}

static GHashTable *group_rows_by_file(const Facts *facts)
{
    GHashTable *rows_by_file = string_map_new((GDestroyNotify)g_array_unref);

    for (guint32 row = 0; row < facts->dataset->rows; row++) {
        const char *file = facts_name(facts, row)->file;
        GArray *rows = g_hash_table_lookup(rows_by_file, file);
        if (!rows) {
            rows = g_array_new(false, false, sizeof(guint32));
            g_hash_table_insert(rows_by_file, g_strdup(file), rows);
        }
        g_array_append_val(rows, row);
    }
    return rows_by_file;
}

/* The row of a changed function, which must be in the very file that changed; or negative. */
static gssize row_of_name(const Join *join, const FunctionIndex *index,
                          const ChangedFunction *change)
{
    const char *file = g_hash_table_lookup(join->matches->files, change->file);
    if (!file)
        return FUNCTION_ABSENT;

    gssize row = function_index_find(index, file, change->name, change->last_line);
    if (row < 0 || !g_str_equal(facts_name(join->facts, row)->file, file))
        return FUNCTION_ABSENT;
    return row;
}

/* The guint32 rows of a file as git names it, or NULL. */
static const GArray *rows_of_path(const Join *join, const char *path)
{
    const char *file = g_hash_table_lookup(join->matches->files, path);
    return file ? g_hash_table_lookup(join->rows_by_file, file) : NULL;
}

/* The text gives a name without its enclosing scopes, or gives a macro, which is in capitals. */
static bool may_be_written_as(const char *function, const char *written)
{
    g_autofree char *plain = function_plain_name(function);
    g_autofree char *capitals = g_ascii_strup(written, -1);
    return g_str_has_suffix(plain, written) || g_str_equal(written, capitals);
}

/* The row that has the function's lines under its full name; or negative. */
static gssize row_of_lines(const Join *join, const ChangedFunction *change)
{
    const GArray *rows = rows_of_path(join, change->file);

    for (guint i = 0; rows && i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        const RowName *name = facts_name(join->facts, row);
        bool has_its_lines =
            name->line >= change->first_line && name->end_line == change->last_line;
        if (has_its_lines && may_be_written_as(name->function, change->name))
            return row;
    }
    return FUNCTION_ABSENT;
}

/* Names serve a table that has no lines, or those of another revision, and tell what it lacks. */
static void join_functions(Join *join, const GArray *functions, GPtrArray *unmatched)
{
    g_autoptr(FunctionIndex) index = facts_index(join->facts);

    for (guint i = 0; i < functions->len; i++) {
        const ChangedFunction *change = &g_array_index(functions, ChangedFunction, i);
        gssize row = row_of_name(join, index, change);
        if (row < 0)
            row = row_of_lines(join, change);

        if (row >= 0)
            join->is_changed[row] = true;
        else
            g_ptr_array_add(unmatched, g_strconcat(change->file, ":", change->name, NULL));

        if (row < 0 || facts_name(join->facts, row)->end_line != change->last_line)
            g_hash_table_add(join->stale_paths, g_strdup(change->file));
    }
}

/* The table's lines come from libclang, so macros, methods and operators need no care. */
static void join_lines(Join *join, const ChangedLines *lines)
{
    const GArray *rows = rows_of_path(join, lines->file);
    if (!rows || g_hash_table_contains(join->stale_paths, lines->file))
        return;

    for (guint i = 0; i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        const RowName *name = facts_name(join->facts, row);
        if (changed_lines_touch(lines, facts_line_number(name->line),
                                facts_line_number(name->end_line)))
            join->is_changed[row] = true;
    }
}

bool *repository_changes(const Facts *facts, const char *folder, const char *range,
                         GPtrArray *unmatched, GError **error)
{
    g_autoptr(GArray) lines = changed_lines(folder, range, error);
    if (!lines)
        return NULL;
    g_autoptr(GArray) functions = changes_of_range(folder, range, error);
    if (!functions)
        return NULL;
    g_autoptr(PathMatches) matches = match_changed_files(facts, folder, lines, error);
    if (!matches)
        return NULL;

    g_autoptr(GHashTable) rows_by_file = group_rows_by_file(facts);
    g_autoptr(GHashTable) stale_paths = string_map_new(NULL);
    Join join = {
        .facts = facts,
        .matches = matches,
        .rows_by_file = rows_by_file,
        .stale_paths = stale_paths,
        .is_changed = g_new0(bool, facts->dataset->rows),
    };

    join_functions(&join, functions, unmatched);
    for (guint i = 0; i < lines->len; i++)
        join_lines(&join, &g_array_index(lines, ChangedLines, i));
    return join.is_changed;
}
