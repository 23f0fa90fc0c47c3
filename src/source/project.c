#include "source/project.h"

#include "base/parallel.h"
#include "base/text.h"
#include "source/adoption.h"
#include "source/compile_db.h"
#include "source/flags.h"
#include "source/guess.h"
#include "source/merge.h"
#include "source/worker.h"

typedef struct {
    Project *project;
    const ProjectOptions *options;
    GPtrArray *user_flags;
    Guess *guess;
    Merge *merge;
    GHashTable *entry_only; /* units */
    Child *workers;
    size_t parsed_units;
} Loading;

static void parse_task(size_t index, size_t worker, void *data)
{
    Loading *loading = data;
    const Project *project = loading->project;
    index += loading->parsed_units;
    Unit *unit = project->units->pdata[index];
    g_autofree char *slot = g_strconcat("parse\n", project->root, "\n", unit->file, NULL);
    g_autoptr(GVariant) result = cache_get(project->cache, slot, unit->flags, UNIT_RESULT_VARIANT);
    bool was_cached = result != NULL;
    g_autoptr(GError) error = NULL;
    if (!result)
        result = worker_parse(&loading->workers[worker], project->root, project->scratch->path,
                              unit, loading->options->timeout_s, &error);
    if (!result) {
        unit->failure = g_strdup(error->message);
        return;
    }
    g_variant_get_child(result, RESULT_INPUTS, "^aay", &unit->inputs);
    if (!was_cached)
        cache_put(project->cache, slot, unit->flags, (const char *const *)unit->inputs, result);
    merge_add(loading->merge, index, g_hash_table_contains(loading->entry_only, unit), result,
              was_cached);
}

static char *flags_key(const Unit *unit)
{
    return strings_summary(unit->flags, unit->flags->len);
}

static void count_alike(const Loading *loading)
{
    const GPtrArray *units = loading->project->units;
    g_autoptr(GHashTable) by_flags = string_map_new(NULL);
    for (guint i = loading->parsed_units; i < units->len; i++) {
        g_autofree char *key = flags_key(units->pdata[i]);
        tally_add(by_flags, key, 1);
    }

    for (guint i = loading->parsed_units; i < units->len; i++) {
        g_autofree char *key = flags_key(units->pdata[i]);
        ((Unit *)units->pdata[i])->alike = tally_get(by_flags, key) / loading->options->jobs;
    }
}

/* Parses the units that were added since the last call. */
static void parse_new_units(Loading *loading)
{
    size_t jobs = loading->options->jobs, count = loading->project->units->len;
    count_alike(loading);
    g_autofree Child *workers = loading->workers = g_new0(Child, jobs);
    parallel_for("Parsing files", count - loading->parsed_units, jobs, parse_task, loading);
    for (size_t i = 0; i < jobs; i++)
        child_stop(&workers[i]);
    loading->parsed_units = count;
}

/* The user's folders are searched first, and the user's macros have the last word. */
static Unit *add_unit(Loading *loading, const char *file, const GPtrArray *own_flags)
{
    Unit *unit = unit_new(file, strings_new());
    const GPtrArray *user = loading->user_flags;
    for (guint i = 0; i < user->len; i++) {
        const char *folder = flag_include_folder(user->pdata[i]);
        if (folder && g_str_has_prefix(user->pdata[i], "-I"))
            g_ptr_array_add(unit->flags, g_strconcat("-iquote", folder, NULL));
        if (folder)
            strings_add(unit->flags, user->pdata[i]);
    }
    for (guint i = 0; i < own_flags->len; i++)
        strings_add(unit->flags, own_flags->pdata[i]);
    for (guint i = 0; i < user->len; i++)
        if (!flag_include_folder(user->pdata[i]))
            strings_add(unit->flags, user->pdata[i]);
    g_ptr_array_add(loading->project->units, unit);
    return unit;
}

static bool add_guessed_unit(Loading *loading, const char *file, bool entry_only, GError **error)
{
    g_autoptr(GPtrArray) flags = strings_new();
    if (!guess_flags(loading->guess, file, flags, error))
        return false;
    Unit *unit = add_unit(loading, file, flags);
    if (entry_only)
        g_hash_table_add(loading->entry_only, unit);
    return true;
}

/* Harnesses are entries wherever they lie, and whether or not the build compiles them. */
static bool add_harnesses(Loading *loading, GError **error)
{
    const Project *project = loading->project;
    g_autoptr(GHashTable) planned = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < project->units->len; i++)
        g_hash_table_add(planned, ((Unit *)project->units->pdata[i])->file);
    for (guint i = 0; i < project->files->len; i++) {
        const char *file = project->files->pdata[i];
        if (file_is_source(file) && !g_hash_table_contains(planned, file) &&
            !selection_excluded(project->selection, file) &&
            guess_directives(loading->guess, file)->is_harness &&
            !add_guessed_unit(loading, file, true, error))
            return false;
    }
    return true;
}

static bool parse_with_database(Loading *loading, GPtrArray *warnings, GError **error)
{
    const Project *project = loading->project;
    g_autoptr(GPtrArray) entries =
        compile_db_load(project->database, project->root, project->files, warnings, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const Unit *entry = entries->pdata[i];
        if (selection_keeps(project->selection, entry->file))
            add_unit(loading, entry->file, entry->flags);
    }
    if (!entries || !add_harnesses(loading, error))
        return false;
    parse_new_units(loading);
    return true;
}

static bool parse_adopted(Loading *loading, GError **error)
{
    Project *project = loading->project;
    g_autoptr(Adoption) adoption = adoption_new(project);

    for (;;) {
        g_autoptr(GPtrArray) functions = merge_functions(loading->merge);
        g_autoptr(GPtrArray) files = adoption_next(adoption, functions);
        if (!files->len)
            return true;

        for (guint i = 0; i < files->len; i++) {
            const char *file = files->pdata[i];
            selection_adopt(project->selection, file);
            strings_add(project->adopted, file);
            if (!merge_has_read(loading->merge, file) &&
                !add_guessed_unit(loading, file, false, error))
                return false;
        }
        merge_adopt(loading->merge, files);
        parse_new_units(loading);
    }
}

/* A file that another includes may make no sense alone, so it waits for a second round. That round
 * takes whatever has function bodies and was not read after all, single-header libraries too. */
static bool parse_by_guess(Loading *loading, GError **error)
{
    Project *project = loading->project;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < project->files->len; i++) {
        char *file = project->files->pdata[i];
        g_autoptr(GPtrArray) flags = strings_new();
        if (!file_is_source(file) && !file_is_header(file))
            continue;
        if (selection_keeps(project->selection, file)) {
            g_ptr_array_add(candidates, file);
            if (file_is_source(file) && !guess_flags(loading->guess, file, flags, error))
                return false;
        }
    }
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        char *file = candidates->pdata[i];
        if (file_is_header(file) || guess_is_included(loading->guess, file))
            g_ptr_array_add(waiting, file);
        else if (!add_guessed_unit(loading, file, false, error))
            return false;
    }
    if (!add_harnesses(loading, error))
        return false;
    parse_new_units(loading);
    for (guint i = 0; i < waiting->len; i++) {
        const char *file = waiting->pdata[i];
        if (!merge_has_read(loading->merge, file) &&
            guess_directives(loading->guess, file)->has_body &&
            !add_guessed_unit(loading, file, false, error))
            return false;
    }
    parse_new_units(loading);
    return parse_adopted(loading, error);
}

static void count_omitted(const Loading *loading, GPtrArray *warnings)
{
    Project *project = loading->project;
    g_autoptr(GHashTable) planned = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < project->units->len; i++)
        g_hash_table_add(planned, ((Unit *)project->units->pdata[i])->file);

    for (guint i = 0; i < project->files->len; i++) {
        const char *file = project->files->pdata[i];
        if (!file_is_source(file))
            continue;

        bool is_built = !project->database || g_hash_table_contains(planned, file) ||
                        merge_has_read(loading->merge, file);
        omitted_add(project->omitted, project->selection, project->root, file, is_built);
    }

    /* A library that is all in headers has its lines there. */
    size_t left_out = omitted_lines(project->omitted);
    size_t kept = MAX(project->omitted->by_rule[OMISSION_NONE].lines, project->loss.lines);
    if (left_out > kept)
        warning_add(warnings,
                    "most of the code is left out (%.0f%% of its lines); if that is the "
                    "project's own, pass %s",
                    100.0 * left_out / (left_out + kept),
                    project->database ? "--no-database" : "--include GLOB or --include-all");
}

static Project *project_open(const ProjectOptions *options, GError **error)
{
    g_autoptr(Project) project = g_new0(Project, 1);
    project->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    project->functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    project->omitted = omitted_new();
    project->adopted = strings_new();
    project->root = path_resolve(options->folder, NULL);
    if (!(project->files = folder_files(options->folder, error)) ||
        !(project->scratch = scratch_new(error)))
        return NULL;
    if (options->database)
        project->database = g_file_test(options->database, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(options->database, "compile_commands.json", NULL)
                                : g_strdup(options->database);
    else if (!options->no_database)
        project->database = compile_db_find(options->folder, project->files);
    project->selection =
        selection_new(project->root, project->files, &options->selection, !project->database);
    if (options->cache_folder)
        project->cache = cache_new(options->cache_folder, project->scratch->path, project->files);
    return g_steal_pointer(&project);
}

static void check_globs(GStrv globs, const char *flag, const GPtrArray *files, GPtrArray *warnings)
{
    for (; globs && *globs; globs++) {
        guint i = 0;
        while (i < files->len && !glob_matches(*globs, files->pdata[i]))
            i++;
        if (i == files->len)
            warning_add(warnings, "%s %s matches no file of the project", flag, *globs);
    }
}

static bool check_result(const Project *project, const char *folder, GPtrArray *warnings,
                         GError **error)
{
    for (guint i = 0; i < project->units->len; i++) {
        const Unit *unit = project->units->pdata[i];
        if (unit->failure)
            warning_add(warnings,
                        "%s: %s, so its functions are missing; simplify the file or pass --exclude",
                        unit->file, unit->failure);
    }
    for (guint i = 0; i < project->functions->len; i++)
        if (((const Function *)project->functions->pdata[i])->listed)
            return true;
    if (!project->database && omitted_files(project->omitted))
        return fail(
            error,
            "%s: found no functions outside tests, examples and vendored code; pass --include-all",
            folder);
    if (project->loss.conditions->len)
        return fail(error,
                    "%s: found no functions, and code is lost to %s; pass the macros after --",
                    folder, (char *)project->loss.conditions->pdata[0]);
    return fail(error, "%s: found no %s", folder,
                project->units->len ? "function definitions" : "C or C++ source files");
}

Project *project_load(const ProjectOptions *options, GPtrArray *warnings, GError **error)
{
    g_autoptr(Project) project = project_open(options, error);
    if (!project)
        return NULL;
    check_globs(options->selection.exclude, "--exclude", project->files, warnings);
    check_globs(options->selection.include, "--include", project->files, warnings);
    g_autoptr(GPtrArray) given = strings_new();
    for (char **flag = options->compiler_flags; flag && *flag; flag++)
        strings_add(given, *flag);
    g_autoptr(GPtrArray) user_flags = strings_new();
    flags_clean(given, NULL, user_flags, warnings);

    g_autoptr(Guess) guess =
        guess_new(project->root, project->files, project->selection, project->scratch->path);
    g_autoptr(Merge) merge = merge_new(project);
    g_autoptr(GHashTable) entry_only = g_hash_table_new(NULL, NULL);
    Loading loading = {project, options, user_flags, guess, merge, entry_only, NULL, 0};
    if (!(project->database ? parse_with_database(&loading, warnings, error)
                            : parse_by_guess(&loading, error)))
        return NULL;
    merge_finish(merge);
    count_omitted(&loading, warnings);
    project->made_headers = g_ptr_array_ref(guess_made_headers(guess));
    return check_result(project, options->folder, warnings, error) ? g_steal_pointer(&project)
                                                                   : NULL;
}

void project_free(Project *project)
{
    if (!project)
        return;
    GPtrArray *lists[] = {project->files,          project->units,        project->functions,
                          project->adopted,        project->made_headers, project->missing_headers,
                          project->loss.conditions};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_clear_pointer(&lists[i], g_ptr_array_unref);
    omitted_free(project->omitted);
    selection_free(project->selection);
    cache_free(project->cache);
    scratch_free(project->scratch);
    g_free(project->root);
    g_free(project->database);
    g_free(project);
}
