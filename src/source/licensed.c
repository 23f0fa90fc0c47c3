#include "source/licensed.h"

#include "base/files.h"
#include "base/text.h"
#include "source/directives.h"
#include "source/flags.h"

#include <string.h>

static bool is_licence(const char *file)
{
    return g_regex_match_simple("^(licen[sc]e|copying)", path_name(file),
                                G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
           !file_is_source(file) && !file_is_header(file);
}

/* The outermost of `folders` that holds the file, or NULL. */
static const char *folder_of(GHashTable *folders, const char *file)
{
    for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(file, slash - file);
        void *found;
        if (g_hash_table_lookup_extended(folders, folder, &found, NULL))
            return found;
    }
    return NULL;
}

/* A tally by folder, with "" for the whole project. */
static GHashTable *count_sources(const GPtrArray *code)
{
    GHashTable *sources = string_map_new(NULL);

    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i];
        if (!file_is_source(file))
            continue;

        tally_add(sources, "", 1);
        for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
            g_autofree char *folder = g_strndup(file, slash - file);
            tally_add(sources, folder, 1);
        }
    }
    return sources;
}

static GHashTable *find_licensed(const char *root, const GPtrArray *files, GHashTable *sources)
{
    GHashTable *folders = string_map_new(NULL);
    g_autofree char *project = g_ascii_strdown(path_name(root), -1);
    g_autofree char *library = g_strconcat("lib", project, NULL);

    for (guint i = 0; i < files->len; i++) {
        if (!strchr(files->pdata[i], '/') || !is_licence(files->pdata[i]))
            continue;

        g_autofree char *folder = g_path_get_dirname(files->pdata[i]);
        g_autofree char *name = g_ascii_strdown(path_name(folder), -1);
        bool is_named_as_own = text_in(folder, "src source lib include") ||
                               g_str_equal(name, project) || g_str_equal(name, library);
        if (!is_named_as_own && 2 * tally_get(sources, folder) < tally_get(sources, ""))
            g_hash_table_add(folders, g_steal_pointer(&folder));
    }
    return folders;
}

static bool includes_any(const char *root, const char *file, GHashTable *headers)
{
    g_autoptr(Directives) directives = directives_read(root, file);

    for (guint i = 0; i < directives->includes->len; i++) {
        const char *include = directives->includes->pdata[i];
        if (*include == '"' && g_hash_table_contains(headers, path_name(include + 1)))
            return true;
    }
    return false;
}

/* The names of the headers that only the rest of the project has. */
static GHashTable *find_own_headers(const GPtrArray *code, GHashTable *folders)
{
    GHashTable *headers = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < code->len; i++)
        if (file_is_header(code->pdata[i]) && !strstr(path_name(code->pdata[i]), "config"))
            g_hash_table_add(headers, (char *)path_name(code->pdata[i]));
    for (guint i = 0; i < code->len; i++)
        if (folder_of(folders, code->pdata[i]))
            g_hash_table_remove(headers, path_name(code->pdata[i]));
    return headers;
}

/* A library from elsewhere knows nothing of the project's headers. */
static void drop_dependents(GHashTable *folders, const char *root, const GPtrArray *code,
                            GHashTable *sources)
{
    g_autoptr(GHashTable) own_headers = find_own_headers(code, folders);
    g_autoptr(GHashTable) dependents = string_map_new(NULL);
    for (guint i = 0; i < code->len; i++) {
        const char *file = code->pdata[i], *folder = folder_of(folders, file);
        if (folder && file_is_source(file) && includes_any(root, file, own_headers))
            tally_add(dependents, folder, 1);
    }

    g_autoptr(GPtrArray) names = string_map_keys(dependents);
    for (guint i = 0; i < names->len; i++)
        if (2 * tally_get(dependents, names->pdata[i]) > tally_get(sources, names->pdata[i]))
            g_hash_table_remove(folders, names->pdata[i]);
}

static gboolean is_in_source_folder(void *folder, void *value G_GNUC_UNUSED,
                                    void *data G_GNUC_UNUSED)
{
    return g_str_has_prefix(folder, "src/") || g_str_has_prefix(folder, "source/");
}

/* Some projects put a licence into each of their parts, which then hold most of the code. */
static void drop_parts(GHashTable *folders, const GPtrArray *code, size_t sources)
{
    size_t licensed = 0;
    for (guint i = 0; i < code->len; i++)
        licensed += file_is_source(code->pdata[i]) && folder_of(folders, code->pdata[i]);

    if (4 * licensed >= 3 * sources)
        g_hash_table_remove_all(folders);
    else if (2 * licensed >= sources)
        g_hash_table_foreach_remove(folders, is_in_source_folder, NULL);
}

GHashTable *licensed_find_foreign(const char *root, const GPtrArray *files, const GPtrArray *code)
{
    g_autoptr(GHashTable) sources = count_sources(code);
    GHashTable *folders = find_licensed(root, files, sources);

    drop_parts(folders, code, tally_get(sources, ""));
    drop_dependents(folders, root, code, sources);
    return folders;
}
