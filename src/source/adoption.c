#include "source/adoption.h"

#include "base/text.h"
#include "program/call_graph.h"
#include "source/directives.h"
#include "source/flags.h"
#include "source/outline.h"

#include <dlfcn.h>
#include <string.h>

/* A library may define a function once for each of a few platforms. */
#define MAX_VENDORED_DEFINITIONS 3

struct Adoption {
    const Project *project;
    /* A function's name -> the left-out files that define it. Each is made when first needed. */
    GHashTable *in_tests, *in_libraries;
    GHashTable *adopted;
    GHashTable *scanned;   /* the project's own files that a harness reaches */
    GHashTable *mentioned; /* the functions of libraries that those name */
    void *libc;
};

Adoption *adoption_new(const Project *project)
{
    Adoption *adoption = g_new(Adoption, 1);
    *adoption = (Adoption){.project = project,
                           .adopted = string_map_new(NULL),
                           .scanned = string_map_new(NULL),
                           .mentioned = string_map_new(NULL),
                           .libc = dlopen("libc.so.6", RTLD_LAZY)};
    return adoption;
}

void adoption_free(Adoption *adoption)
{
    if (!adoption)
        return;
    g_clear_pointer(&adoption->in_tests, g_hash_table_unref);
    g_clear_pointer(&adoption->in_libraries, g_hash_table_unref);
    g_hash_table_unref(adoption->adopted);
    g_hash_table_unref(adoption->scanned);
    g_hash_table_unref(adoption->mentioned);
    dlclose(adoption->libc);
    g_free(adoption);
}

/* Vendored code and examples, which a harness may well be linked with. */
static bool may_be_fuzzed(const Selection *selection, const char *file)
{
    Judgement judgement = selection_guess(selection, file);
    if (judgement.omission == OMISSION_NONE || selection_excluded(selection, file))
        return false;
    if (judgement.omission != OMISSION_TEST)
        return !judgement.is_test;

    g_autofree char *folder = g_strndup(file, judgement.length - 1);
    return text_in(path_name(folder), "example examples demo demos sample samples");
}

/* Folders of tests are full of stand-ins for real functions, so only a file's own name is doubted,
 * and folders with names that a project's code may have too. */
static bool may_be_no_test(const Selection *selection, const char *file)
{
    Judgement judgement = selection_guess(selection, file);
    if (judgement.omission != OMISSION_TEST || selection_excluded(selection, file))
        return false;

    g_autofree char *folder = g_strndup(file, judgement.length - 1);
    return judgement.length == strlen(file) || text_in(path_name(folder), "sample doc demo bench");
}

static void index_file(GHashTable *definitions, const char *root, char *file)
{
    g_autofree char *path = g_build_filename(root, file, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;

    /* A harness is linked into no other program. */
    g_autoptr(GArray) functions = outline_functions(text);
    for (guint i = 0; i < functions->len; i++)
        if (g_str_equal(g_array_index(functions, OutlineEntry, i).name, "LLVMFuzzerTestOneInput"))
            return;

    for (guint i = 0; i < functions->len; i++) {
        const OutlineEntry *function = &g_array_index(functions, OutlineEntry, i);
        if (function->is_static)
            continue;

        GPtrArray *files = g_hash_table_lookup(definitions, function->name);
        if (!files)
            g_hash_table_insert(definitions, g_strdup(function->name), files = g_ptr_array_new());
        if (!files->len || files->pdata[files->len - 1] != file)
            g_ptr_array_add(files, file);
    }
}

static GHashTable *index_definitions(const Project *project,
                                     bool (*is_wanted)(const Selection *, const char *))
{
    GHashTable *definitions = string_map_new((GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < project->files->len; i++) {
        char *file = project->files->pdata[i];
        if (file_is_source(file) && is_wanted(project->selection, file))
            index_file(definitions, project->root, file);
    }
    return definitions;
}

static GHashTable *in_libraries(Adoption *adoption)
{
    if (!adoption->in_libraries)
        adoption->in_libraries = index_definitions(adoption->project, may_be_fuzzed);
    return adoption->in_libraries;
}

static void adopt(Adoption *adoption, const char *file, GPtrArray *files)
{
    if (g_hash_table_add(adoption->adopted, g_strdup(file)))
        strings_add(files, file);
}

static void adopt_definers(Adoption *adoption, GHashTable *definitions, const char *name,
                           size_t most, GPtrArray *files)
{
    const GPtrArray *definers = g_hash_table_lookup(definitions, name);
    if (!definers || definers->len > most || dlsym(adoption->libc, name))
        return;

    for (guint i = 0; i < definers->len; i++)
        adopt(adoption, definers->pdata[i], files);
}

static void resolve(Adoption *adoption, GStrv names, GHashTable *defined, bool is_own,
                    bool is_fuzzed, GPtrArray *files)
{
    for (; *names; names++) {
        if (g_hash_table_contains(defined, *names))
            continue;

        if (is_own && !adoption->in_tests)
            adoption->in_tests = index_definitions(adoption->project, may_be_no_test);
        if (is_own)
            adopt_definers(adoption, adoption->in_tests, *names, 1, files);

        if (is_fuzzed)
            adopt_definers(adoption, in_libraries(adoption), *names, MAX_VENDORED_DEFINITIONS,
                           files);
    }
}

/* Calls to a bundled library often stand behind an #if that only the real build turns on. */
static void scan_for_calls(Adoption *adoption, const char *file, GHashTable *defined,
                           GPtrArray *files)
{
    if (!g_hash_table_add(adoption->scanned, g_strdup(file)) ||
        !g_hash_table_size(in_libraries(adoption)))
        return;

    g_autofree char *path = g_build_filename(adoption->project->root, file, NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);

    size_t length;
    for (const char *at = text; at && *at; at += MAX(length, 1)) {
        length = identifier_length(at);
        g_autofree char *name = length && at[length] == '(' ? g_strndup(at, length) : NULL;
        if (!name || g_hash_table_contains(defined, name) ||
            !g_hash_table_contains(in_libraries(adoption), name) || dlsym(adoption->libc, name))
            continue;

        adopt_definers(adoption, in_libraries(adoption), name, 1, files);
        g_hash_table_add(adoption->mentioned, g_steal_pointer(&name));
    }
}

/* A vendored library's own harnesses say nothing of this project. */
static bool is_own_harness(const Selection *selection, const Function *function)
{
    if (!g_str_equal(function->name, "LLVMFuzzerTestOneInput"))
        return false;

    Omission omission = selection_guess(selection, function->file).omission;
    return omission == OMISSION_NONE || omission == OMISSION_TEST;
}

GPtrArray *adoption_next(Adoption *adoption, const GPtrArray *functions)
{
    const Selection *selection = adoption->project->selection;
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) harness_files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *is_entry = g_new(bool, functions->len + 1);
    for (guint i = 0; i < functions->len; i++) {
        g_hash_table_add(defined, ((Function *)functions->pdata[i])->key);
        is_entry[i] = is_own_harness(selection, functions->pdata[i]);
        if (is_entry[i])
            g_hash_table_add(harness_files, ((Function *)functions->pdata[i])->file);
        is_entry[i] |=
            g_hash_table_contains(adoption->mentioned, ((Function *)functions->pdata[i])->key);
    }

    g_autoptr(CallGraph) graph = call_graph_new(functions);
    g_autofree int *depths = call_graph_depths_from(graph, functions, is_entry);
    GPtrArray *files = strings_new();

    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        bool is_fuzzed = depths && depths[i] >= 0;
        if (is_fuzzed && !selection_keeps(selection, function->file) &&
            !g_hash_table_contains(harness_files, function->file) &&
            may_be_fuzzed(selection, function->file))
            adopt(adoption, function->file, files);
        if (is_fuzzed && selection_guess(selection, function->file).omission == OMISSION_NONE)
            scan_for_calls(adoption, function->file, defined, files);

        resolve(adoption, function->callees, defined, function->listed, is_fuzzed, files);
        resolve(adoption, function->references, defined, function->listed, is_fuzzed, files);
    }

    strings_sort(files);
    return files;
}
