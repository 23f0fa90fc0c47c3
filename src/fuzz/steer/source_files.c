#include "fuzz/steer/source_files.h"

#include "base/files.h"
#include "program/paths.h"

#include <string.h>

struct SourceFiles {
    const FunctionIndex *functions;
    GHashTable *numbers;  /* of the binary's paths */
    GHashTable *by_name;  /* the same paths */
    GHashTable *tracked;  /* the set of the project's files */
    PathMatches *matches; /* of the one to the other */
};

SourceFiles *source_files_new(const Focus *focus, const GPtrArray *paths,
                              const FunctionIndex *functions)
{
    SourceFiles *files = g_new(SourceFiles, 1);
    *files = (SourceFiles){.functions = functions,
                           .numbers = string_map_new(NULL),
                           .by_name = paths_by_name(paths),
                           .tracked = g_hash_table_new(g_str_hash, g_str_equal),
                           .matches = paths_match(paths, focus->files, focus->root)};

    for (guint i = 0; i < paths->len; i++)
        string_number(files->numbers, paths->pdata[i]);
    for (guint i = 0; i < focus->files->len; i++)
        g_hash_table_add(files->tracked, focus->files->pdata[i]);
    return files;
}

void source_files_free(SourceFiles *files)
{
    g_hash_table_unref(files->numbers);
    g_hash_table_unref(files->by_name);
    g_hash_table_unref(files->tracked);
    path_matches_free(files->matches);
    g_free(files);
}

/* A build may compile a part of the project from a copy, so a path outside its usual root can be
 * one of its files too. But a bare name is too little to tell that from another project's file. */
static bool may_be_copy(const SourceFiles *files, const char *path, const char *file,
                        const char *function)
{
    if (strchr(file, '/') || strings_find(files->matches->ambiguous, path) >= 0)
        return true;
    return *function && function_index_find(files->functions, path, function, 0) != FUNCTION_ABSENT;
}

/* Without a project, only the function tells files apart that share no more than their name. */
static bool may_be_same(const SourceFiles *files, const char *path, const char *file,
                        const char *function)
{
    return !*function || !strchr(file, '/') || path_shared_tail(path, file) > 1 ||
           function_index_find(files->functions, path, function, 0) != FUNCTION_ABSENT;
}

GArray *source_files_find(const SourceFiles *files, const char *named, const char *function)
{
    g_autofree char *file = path_normalize(named);
    const GPtrArray *same_name = g_hash_table_lookup(files->by_name, path_name(file));
    bool is_tracked = g_hash_table_contains(files->tracked, file);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) possible = g_ptr_array_new();

    for (guint i = 0; same_name && i < same_name->len; i++) {
        char *path = same_name->pdata[i];
        const char *match = g_hash_table_lookup(files->matches->files, path);

        if (g_strcmp0(match, file) == 0)
            g_ptr_array_add(found, path);
        else if (is_tracked ? !match && may_be_copy(files, path, file, function)
                            : may_be_same(files, path, file, function))
            g_ptr_array_add(possible, path);
    }
    if (!found->len)
        g_ptr_array_extend_and_steal(found, paths_fitting_best(possible, file));

    GArray *numbers = g_array_new(false, false, sizeof(guint32));
    for (guint i = 0; i < found->len; i++) {
        guint32 number = string_number(files->numbers, found->pdata[i]);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

bool source_files_is_in_doubt(const SourceFiles *files, const char *file)
{
    for (guint i = 0; i < files->matches->ambiguous->len; i++)
        if (g_str_has_suffix(file, files->matches->ambiguous->pdata[i]))
            return true;
    return false;
}
