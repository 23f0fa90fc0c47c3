#include "source/compile_db.h"

#include "base/files.h"
#include "base/input.h"
#include "base/json.h"
#include "base/text.h"
#include "program/paths.h"
#include "source/directives.h"
#include "source/flags.h"

#include <string.h>

char *compile_db_find(const char *root, const GPtrArray *project_files)
{
    const char *best = NULL;
    for (guint i = 0; i < project_files->len; i++) {
        const char *file = project_files->pdata[i];
        if (g_str_equal(path_name(file), "compile_commands.json") &&
            strchr(file, '/') == strrchr(file, '/') && (!best || strlen(file) < strlen(best)))
            best = file;
    }
    return best ? g_build_filename(root, best, NULL) : NULL;
}

static char *entry_path(const char *path, const char *folder)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');
    return slashed[0] && slashed[1] == ':' ? path_normalize(slashed)
                                           : path_resolve(slashed, folder);
}

/* The unit's file is absolute, as the database has it. */
static Unit *read_entry(JsonSpan span, const char *db_folder, GPtrArray *warnings, GError **error)
{
    g_autoptr(json_t) entry = span_parse(span, error);
    if (!entry)
        return NULL;
    const json_t *arguments = json_at(entry, "arguments");
    if (!*json_text_at(entry, "file") ||
        (!json_is_array(arguments) && !*json_text_at(entry, "command")))
        return fail_null(
            error, "%s: an entry lacks \"file\", or both \"arguments\" and \"command\"", span.path);
    g_autoptr(GPtrArray) args =
        flags_split(json_is_array(arguments) ? "" : json_text_at(entry, "command"));
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (json_is_string(json_array_get(arguments, i)))
            strings_add(args, json_string_value(json_array_get(arguments, i)));
    g_autofree char *folder = entry_path(json_text_at(entry, "directory"), db_folder);
    g_autofree char *file = entry_path(json_text_at(entry, "file"), folder);
    Unit *unit = unit_new(file, strings_new());
    flags_clean(args, folder, unit->flags, warnings);
    return unit;
}

static GPtrArray *read_entries(const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    size_t length;
    const char *text = input ? input_rest(input, &length, error) : NULL;
    if (!text)
        return NULL;
    /* clang -MJ writes entries that end in commas, with no brackets around them. */
    g_autofree char *bracketed =
        text[strspn(text, " \t\r\n")] == '{' ? g_strconcat("[", text, "]", NULL) : NULL;
    JsonSpan entries;
    if (!span_of_document(path, bracketed ? bracketed : text,
                          bracketed ? strlen(bracketed) : length, &entries, error))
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

/* Moves paths from where the project lay when the database was made to where it lies now. */
static GPtrArray *relocate(const Unit *entry, const char *file, const char *root)
{
    size_t old_length =
        g_str_has_suffix(entry->file, file) ? strlen(entry->file) - strlen(file) - 1 : 0;
    GPtrArray *flags = strings_new();
    for (guint i = 0; i < entry->flags->len; i++) {
        const char *flag = entry->flags->pdata[i], *path = flag_path(flag);
        bool moved = path && old_length && strncmp(path, entry->file, old_length) == 0 &&
                     (path[old_length] == '/' || !path[old_length]) && !path_below(path, root);
        g_ptr_array_add(flags, moved ? g_strdup_printf("%.*s%s%s", (int)(path - flag), flag, root,
                                                       path + old_length)
                                     : g_strdup(flag));
    }
    return flags;
}

static bool is_project_file(const char *name, const char *folder, const char *root)
{
    g_autofree char *path = path_resolve(name, folder);
    return path_below(path, root) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* A unity build compiles generated files, which include the project's sources. */
static bool includes_project_source(const Unit *entry, const char *root)
{
    g_autoptr(Directives) directives = directives_read("/", entry->file);
    g_autofree char *beside = g_path_get_dirname(entry->file);

    for (guint i = 0; i < directives->includes->len; i++) {
        const char *name = (char *)directives->includes->pdata[i] + 1;
        if (!file_is_source(name))
            continue;
        if (is_project_file(name, beside, root))
            return true;

        for (guint j = 0; j < entry->flags->len; j++) {
            const char *folder = flag_include_folder(entry->flags->pdata[j]);
            if (folder && is_project_file(name, folder, root))
                return true;
        }
    }
    return false;
}

GPtrArray *compile_db_load(const char *path, const char *root, const GPtrArray *project_files,
                           GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) entries = read_entries(path, warnings, error);
    if (!entries)
        return NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(paths, ((Unit *)entries->pdata[i])->file);
    g_autoptr(PathMatches) matches = paths_match(paths, project_files, root);

    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) absent = strings_new();
    for (guint i = 0; i < entries->len; i++) {
        const Unit *entry = entries->pdata[i];
        char *file = g_hash_table_lookup(matches->files, entry->file);
        if (!file_is_source(entry->file))
            continue;

        /* A hidden build folder is not among the project's files either. */
        bool is_unity = !file && includes_project_source(entry, root);
        if (!file && !is_unity)
            strings_add(absent, entry->file);
        else if (is_unity && g_hash_table_add(seen, entry->file))
            g_ptr_array_add(units, unit_new(entry->file, g_ptr_array_ref(entry->flags)));
        else if (file && g_hash_table_add(seen, file))
            g_ptr_array_add(units, unit_new(file, relocate(entry, file, root)));
    }
    if (!units->len)
        return fail_null(error,
                         "%s: none of its %u entries is a C or C++ file of %s; name another with "
                         "-p, or pass --no-database",
                         path, entries->len, root);
    g_autofree char *names = strings_summary(absent, 3);
    if (absent->len)
        warning_add(warnings, "%s: %u entries name no file of the project: %s", path, absent->len,
                    names);
    return g_steal_pointer(&units);
}
