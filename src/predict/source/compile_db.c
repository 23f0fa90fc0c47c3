#include "predict/source/compile_db.h"

#include "base/files.h"
#include "base/input.h"
#include "base/json.h"
#include "base/text.h"
#include "predict/source/directives.h"
#include "predict/source/flags.h"
#include "program/paths.h"

#include <string.h>

#define ABSENT_FILES_SHOWN 3

char *compile_db_find(const char *root, const GPtrArray *project_files)
{
    const char *shortest = NULL;
    for (guint i = 0; i < project_files->len; i++) {
        const char *file = project_files->pdata[i];
        if (!g_str_equal(path_name(file), COMPILE_DB_NAME))
            continue;

        bool is_near_top = strchr(file, '/') == strrchr(file, '/');
        if (is_near_top && (!shortest || strlen(file) < strlen(shortest)))
            shortest = file;
    }

    if (!shortest)
        return NULL;
    return g_build_filename(root, shortest, NULL);
}

static char *entry_path(const char *path, const char *folder)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');

    bool has_drive = slashed[0] && slashed[1] == ':';
    if (has_drive)
        return path_normalize(slashed);
    return path_resolve(slashed, folder);
}

/* An entry gives its command line either as a list or as one string. */
static GPtrArray *entry_arguments(json_t *entry)
{
    const json_t *arguments = json_at(entry, "arguments");
    if (!json_is_array(arguments))
        return flags_split(json_text_at(entry, "command"));

    GPtrArray *args = strings_new();
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *argument = json_array_get(arguments, i);
        if (json_is_string(argument))
            strings_add(args, json_string_value(argument));
    }
    return args;
}

/* The unit's file is absolute, as the database has it. */
static Unit *read_entry(JsonSpan span, const char *db_folder, GPtrArray *warnings, GError **error)
{
    g_autoptr(json_t) entry = span_parse(span, error);
    if (!entry)
        return NULL;

    const json_t *arguments = json_at(entry, "arguments");
    bool has_command = json_is_array(arguments) || *json_text_at(entry, "command");
    if (!*json_text_at(entry, "file") || !has_command)
        return fail_null(
            error, "%s: an entry lacks \"file\", or both \"arguments\" and \"command\"", span.path);

    g_autoptr(GPtrArray) args = entry_arguments(entry);
    g_autofree char *folder = entry_path(json_text_at(entry, "directory"), db_folder);
    g_autofree char *file = entry_path(json_text_at(entry, "file"), folder);

    Unit *unit = unit_new(file, strings_new());
    flags_clean(args, folder, unit->flags, warnings);
    return unit;
}

static GPtrArray *read_entries(const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;

    size_t length;
    const char *text = input_rest(input, &length, error);
    if (!text)
        return NULL;

    /* clang -MJ writes entries that end in commas, with no brackets around them. */
    g_autofree char *bracketed = NULL;
    if (text[strspn(text, " \t\r\n")] == '{') {
        bracketed = g_strconcat("[", text, "]", NULL);
        text = bracketed;
        length = strlen(bracketed);
    }

    JsonSpan entries;
    if (!span_of_document(path, text, length, &entries, error))
        return NULL;

    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *db_folder = path_resolve(parent, NULL);
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    for (JsonSpan entry = {0}; span_next(entries, &entry);) {
        Unit *unit = read_entry(entry, db_folder, warnings, error);
        if (!unit)
            return NULL;
        g_ptr_array_add(units, unit);
    }
    return g_steal_pointer(&units);
}

/* Is `path` at or below the folder that the first `length` bytes of `folder` name? */
static bool is_within(const char *path, const char *folder, size_t length)
{
    if (!length || strncmp(path, folder, length) != 0)
        return false;
    return path[length] == '/' || path[length] == '\0';
}

/* Moves paths from where the project lay when the database was made to where it lies now. The old
 * root is what comes before the project-relative `file` in the entry's path. */
static GPtrArray *relocate_flags(const Unit *entry, const char *file, const char *root)
{
    size_t old_root_length = 0;
    if (g_str_has_suffix(entry->file, file))
        old_root_length = strlen(entry->file) - strlen(file) - 1;

    GPtrArray *flags = strings_new();
    for (guint i = 0; i < entry->flags->len; i++) {
        const char *flag = entry->flags->pdata[i];
        const char *path = flag_path(flag);

        if (path && is_within(path, entry->file, old_root_length) && !path_below(path, root)) {
            g_autofree char *option = g_strndup(flag, path - flag);
            g_ptr_array_add(flags, g_strconcat(option, root, path + old_root_length, NULL));
        } else {
            strings_add(flags, flag);
        }
    }
    return flags;
}

static bool is_project_file(const char *name, const char *folder, const char *root)
{
    g_autofree char *path = path_resolve(name, folder);
    return path_below(path, root) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* A unity build compiles generated files, which include the project's sources. */
static bool is_unity_file(const Unit *entry, const char *root)
{
    g_autoptr(Directives) directives = directives_read("/", entry->file);
    g_autofree char *own_folder = g_path_get_dirname(entry->file);

    for (guint i = 0; i < directives->includes->len; i++) {
        const char *name = include_name(directives->includes->pdata[i]);
        if (!file_is_source(name))
            continue;
        if (is_project_file(name, own_folder, root))
            return true;

        for (guint j = 0; j < entry->flags->len; j++) {
            const char *folder = flag_include_folder(entry->flags->pdata[j]);
            if (folder && is_project_file(name, folder, root))
                return true;
        }
    }
    return false;
}

/* Source files of `entries` that are not the project's go into `absent`. */
static GPtrArray *match_entries(const GPtrArray *entries, const char *root,
                                const GPtrArray *project_files, GPtrArray *absent)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const Unit *entry = entries->pdata[i];
        g_ptr_array_add(paths, entry->file);
    }
    g_autoptr(PathMatches) matches = paths_match(paths, project_files, root);

    GPtrArray *units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        const Unit *entry = entries->pdata[i];
        if (!file_is_source(entry->file))
            continue;

        /* A unity file has no match when its build folder is outside the project, or hidden. */
        char *file = g_hash_table_lookup(matches->files, entry->file);
        if (file) {
            if (g_hash_table_add(seen, file))
                g_ptr_array_add(units, unit_new(file, relocate_flags(entry, file, root)));
        } else if (is_unity_file(entry, root)) {
            if (g_hash_table_add(seen, entry->file))
                g_ptr_array_add(units, unit_new(entry->file, g_ptr_array_ref(entry->flags)));
        } else {
            strings_add(absent, entry->file);
        }
    }
    return units;
}

GPtrArray *compile_db_load(const char *path, const char *root, const GPtrArray *project_files,
                           GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) entries = read_entries(path, warnings, error);
    if (!entries)
        return NULL;

    g_autoptr(GPtrArray) absent = strings_new();
    g_autoptr(GPtrArray) units = match_entries(entries, root, project_files, absent);
    if (!units->len)
        return fail_null(error,
                         "%s: none of its %u entries is a C or C++ file of %s; name another with "
                         "-p, or pass --no-database",
                         path, entries->len, root);

    if (absent->len) {
        g_autofree char *names = strings_summary(absent, ABSENT_FILES_SHOWN);
        warning_add(warnings, "%s: %u entries name no file of the project: %s", path, absent->len,
                    names);
    }
    return g_steal_pointer(&units);
}
