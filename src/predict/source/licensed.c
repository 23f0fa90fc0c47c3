#include "predict/source/licensed.h"

#include "base/files.h"
#include "base/text.h"
#include "predict/source/directives.h"
#include "predict/source/file_kind.h"

#include <string.h>

/* In the tally of source files by folder, this key counts all of them. */
#define WHOLE_PROJECT ""

static bool is_licence(const char *file)
{
    bool is_named_so = g_regex_match_simple("^(licen[sc]e|copying)", path_name(file),
                                            G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return is_named_so && !file_is_code(file);
}

/* The outermost of `folders` that holds the file, or NULL. */
static const char *enclosing_folder(GHashTable *folders, const char *file)
{
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(file, slash - file);
        void *found;
        if (g_hash_table_lookup_extended(folders, folder, &found, NULL))
            return found;
    }
    return NULL;
}

/* A tally of the source files below each folder. */
static GHashTable *count_sources(const GPtrArray *code)
{
    GHashTable *sources = string_map_new(NULL);

    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i];
        if (!file_is_source(file))
            continue;

        tally_add(sources, WHOLE_PROJECT, 1);
        for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
            g_autofree char *folder = g_strndup(file, slash - file);
            tally_add(sources, folder, 1);
        }
    }
    return sources;
}

static bool is_named_as_own(const char *folder, const char *root)
{
    g_autofree char *name = g_ascii_strdown(path_name(folder), -1);
    g_autofree char *project = g_ascii_strdown(path_name(root), -1);
    g_autofree char *library = g_strconcat("lib", project, NULL);

    return text_is_one_of(folder, "src source lib include") || g_str_equal(name, project) ||
           g_str_equal(name, library);
}

static GHashTable *find_licensed_folders(const char *root, const GPtrArray *files,
                                         GHashTable *sources)
{
    GHashTable *folders = string_map_new(NULL);

    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!strchr(file, '/') || !is_licence(file))
            continue;

        g_autofree char *folder = g_path_get_dirname(file);
        bool holds_under_half = 2 * tally_get(sources, folder) < tally_get(sources, WHOLE_PROJECT);
        if (holds_under_half && !is_named_as_own(folder, root))
            g_hash_table_add(folders, g_steal_pointer(&folder));
    }
    return folders;
}

static bool includes_any(const char *root, const char *file, GHashTable *headers)
{
    g_autoptr(Directives) directives = directives_read(root, file);

    for (guint i = 0; i < directives->includes->len; i++) {
        const char *include = directives->includes->pdata[i];
        const char *name = path_name(include_name(include));
        if (include_is_quoted(include) && g_hash_table_contains(headers, name))
            return true;
    }
    return false;
}

/* The names of the headers that are found only outside `folders`. */
static GHashTable *find_own_headers(const GPtrArray *code, GHashTable *folders)
{
    GHashTable *headers = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i];
        if (file_is_header(file) && !strstr(path_name(file), "config"))
            g_hash_table_add(headers, (char *)path_name(file));
    }

    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i];
        if (enclosing_folder(folders, file))
            g_hash_table_remove(headers, path_name(file));
    }
    return headers;
}

/* A library from elsewhere knows nothing of the project's headers. So a folder is the project's
 * when more than half of its sources include one. */
static void drop_dependent_folders(GHashTable *folders, const char *root, const GPtrArray *code,
                                   GHashTable *sources)
{
    g_autoptr(GHashTable) own_headers = find_own_headers(code, folders);
    g_autoptr(GHashTable) dependents = string_map_new(NULL);
    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i];
        const char *folder = enclosing_folder(folders, file);
        if (folder && file_is_source(file) && includes_any(root, file, own_headers))
            tally_add(dependents, folder, 1);
    }

    g_autoptr(GPtrArray) candidates = string_map_keys(dependents);
    for (guint i = 0; i < candidates->len; i++) {
        const char *folder = candidates->pdata[i];
        if (2 * tally_get(dependents, folder) > tally_get(sources, folder))
            g_hash_table_remove(folders, folder);
    }
}

static gboolean is_in_source_folder(void *folder, void *value G_GNUC_UNUSED,
                                    void *data G_GNUC_UNUSED)
{
    return g_str_has_prefix(folder, "src/") || g_str_has_prefix(folder, "source/");
}

/* Some projects put a licence into each of their parts, which then hold most of the code. */
static void drop_own_parts(GHashTable *folders, const GPtrArray *code, size_t all_sources)
{
    size_t licensed_sources = 0;
    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i];
        if (file_is_source(file) && enclosing_folder(folders, file))
            licensed_sources++;
    }

    bool hold_three_quarters = 4 * licensed_sources >= 3 * all_sources;
    bool hold_half = 2 * licensed_sources >= all_sources;
    if (hold_three_quarters)
        g_hash_table_remove_all(folders);
    else if (hold_half)
        g_hash_table_foreach_remove(folders, is_in_source_folder, NULL);
}

GHashTable *licensed_find_foreign(const char *root, const GPtrArray *files, const GPtrArray *code)
{
    g_autoptr(GHashTable) sources = count_sources(code);
    GHashTable *folders = find_licensed_folders(root, files, sources);

    drop_own_parts(folders, code, tally_get(sources, WHOLE_PROJECT));
    drop_dependent_folders(folders, root, code, sources);
    return folders;
}
