#include "source/selection.h"

#include "base/files.h"
#include "base/text.h"
#include "source/flags.h"

#include <fnmatch.h>
#include <string.h>

struct Selection {
    SelectionRules rules;
    bool guess;
    GHashTable *vendored; /* folders */
    GRegex *side_file, *side_folder;
};

bool glob_matches(const char *glob, const char *file)
{
    g_autofree char *pattern = g_strdup(g_str_has_prefix(glob, "./") ? glob + 2 : glob);
    if (g_str_has_suffix(pattern, "/"))
        pattern[strlen(pattern) - 1] = '\0';
    for (const char *tail = file; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (fnmatch(pattern, tail, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool any_glob_matches(GStrv globs, const char *file)
{
    for (; globs && *globs; globs++)
        if (glob_matches(*globs, file))
            return true;
    return false;
}

/* A folder with a licence of its own is someone else's code, unless it is most of the project. */
static GHashTable *find_vendored(const GPtrArray *files)
{
    GHashTable *vendored = string_map_new(NULL);
    g_autoptr(GHashTable) sources_below = string_map_new(NULL);
    guint sources = 0;
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!file_is_source(file))
            continue;
        sources++;
        for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
            g_autofree char *folder = g_strndup(file, slash - file);
            tally_add(sources_below, folder, 1);
        }
    }
    for (guint i = 0; i < files->len; i++) {
        const char *name = path_name(files->pdata[i]);
        if (g_ascii_strncasecmp(name, "LICENSE", 7) != 0 && !g_str_has_prefix(name, "COPYING"))
            continue;
        g_autofree char *folder = g_path_get_dirname(files->pdata[i]);
        if (!text_in(folder, ". src source lib include") &&
            2 * tally_get(sources_below, folder) < sources)
            g_hash_table_add(vendored, g_steal_pointer(&folder));
    }
    return vendored;
}

Selection *selection_new(const GPtrArray *files, const SelectionRules *rules, bool guess)
{
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){
        *rules, guess && !rules->include_all, find_vendored(files),
        g_regex_new(
            "^(tests?([-_].*)?|.*(?<!la|con|pro|at|de|fas|shor|grea)tests?|examples?)\\.[^.]*$",
            G_REGEX_CASELESS, 0, NULL),
        g_regex_new(
            "^((.*[-_])?(unit)?tests?|test(ing|suite|[-_].*)|examples?|samples?|demos?|docs?|"
            "bench(marks?)?|(oss-?)?fuzz(ers?|ing)?|(third|3rd)[-_]?party|vendor(ed)?|"
            "externals?|extern|_?deps|contrib|subprojects|node_modules|CMakeFiles|"
            ".+-v?\\d+(\\.\\d+)+[a-z]?)$",
            G_REGEX_CASELESS, 0, NULL)};
    return selection;
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    g_hash_table_unref(selection->vendored);
    g_regex_unref(selection->side_file);
    g_regex_unref(selection->side_folder);
    g_free(selection);
}

size_t selection_guessed_out(const Selection *selection, const char *file)
{
    if (!selection->guess || any_glob_matches(selection->rules.include, file))
        return 0;
    for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(file, slash - file);
        if (g_hash_table_contains(selection->vendored, folder) ||
            g_regex_match(selection->side_folder, path_name(folder), 0, NULL))
            return slash - file + 1;
    }
    return g_regex_match(selection->side_file, path_name(file), 0, NULL) ? strlen(file) : 0;
}

bool selection_excluded(const Selection *selection, const char *file)
{
    return any_glob_matches(selection->rules.exclude, file);
}

bool selection_keeps(const Selection *selection, const char *file)
{
    return !selection_excluded(selection, file) && !selection_guessed_out(selection, file);
}
