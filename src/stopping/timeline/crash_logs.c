#include "stopping/timeline/crash_logs.h"

#include "base/files.h"
#include "base/text.h"
#include "stopping/timeline/fuzztastic.h"
#include "stopping/timeline/settings.h"

/* What a trial's folder holds beside its logs and its coverage reports. */
#define RECORD_FILES CRASHES_FILE " " BLOCKS_FILE

/* The set of those folders among the files' that vpfuzz wrote. */
static GHashTable *find_own_folders(const GPtrArray *files)
{
    GHashTable *folders = string_map_new(NULL);

    for (guint i = 0; i < files->len; i++)
        if (g_str_equal(path_name(files->pdata[i]), SETTINGS_FILE))
            g_hash_table_add(folders, g_path_get_dirname(files->pdata[i]));
    return folders;
}

/* In a folder of vpfuzz, only crashes/ holds logs. */
static bool is_outside_reports_folder(const char *path, GHashTable *own_folders)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(path, slash - path);
        if (!g_hash_table_contains(own_folders, folder))
            continue;

        if (!g_str_has_prefix(slash, "/" REPORTS_FOLDER "/"))
            return true;
    }
    return false;
}

static bool may_be_log(const char *path, GHashTable *own_folders)
{
    if (is_outside_reports_folder(path, own_folders))
        return false;

    const char *name = path_name(path);
    bool is_coverage_report = fuzztastic_epoch(name) >= 0;
    return !is_coverage_report && !text_is_one_of(name, RECORD_FILES);
}

/* `seen` is the set of the resolved paths of the logs so far. */
static bool add_logs_below(Dedup *dedup, const char *path, GHashTable *seen, GError **error)
{
    g_autoptr(GPtrArray) files = path_files(path, error);
    if (!files)
        return false;

    g_autoptr(GHashTable) own_folders = find_own_folders(files);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!may_be_log(file, own_folders))
            continue;

        bool is_new = g_hash_table_add(seen, path_resolve(file, NULL));
        if (!is_new)
            continue;

        if (!dedup_add_log(dedup, file, error))
            return false;
    }
    return true;
}

Dedup *crash_logs_dedup(const GPtrArray *paths, BugRule rule, GError **error)
{
    g_autoptr(Dedup) dedup = dedup_new(rule);
    g_autoptr(GHashTable) seen = string_map_new(NULL);

    for (guint i = 0; i < paths->len; i++)
        if (!add_logs_below(dedup, paths->pdata[i], seen, error))
            return NULL;
    return g_steal_pointer(&dedup);
}
