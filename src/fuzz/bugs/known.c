#include "fuzz/bugs/known.h"

#include "base/files.h"
#include "fuzz/bugs/triage.h"
#include "stopping/timeline/settings.h"

void known_add_ledger(GHashTable *known, const Ledger *ledger)
{
    for (guint i = 0; i < ledger->artifacts->len; i++) {
        char *id = ledger_bug_id(ledger, ledger->artifacts->pdata[i]);
        if (id)
            g_hash_table_add(known, id);
    }
}

/* The journals hold what a killed run had not yet put into its tables. */
static bool add_campaign(GHashTable *known, const char *folder, GError **error)
{
    g_autoptr(json_t) settings = settings_load(folder, error);
    if (!settings)
        return false;

    g_autoptr(Triage) triage = triage_open(folder, NULL, error);
    if (!triage)
        return false;

    triage_gather(triage, 0);
    known_add_ledger(known, triage->ledger);
    return true;
}

bool known_add_campaigns(GHashTable *known, const char *path, const char *own, size_t *count,
                         GError **error)
{
    g_autoptr(GPtrArray) files = path_files(path, error);
    g_autofree char *own_path = own ? path_resolve(own, NULL) : NULL;
    if (!files)
        return false;

    for (guint i = 0; i < files->len; i++) {
        if (!g_str_equal(path_name(files->pdata[i]), SETTINGS_FILE))
            continue;

        g_autofree char *folder = g_path_get_dirname(files->pdata[i]);
        g_autofree char *resolved = path_resolve(folder, NULL);
        (*count)++;
        if (g_strcmp0(resolved, own_path) == 0)
            continue;

        if (!add_campaign(known, folder, error))
            return false;
    }
    return true;
}

bool known_add_named(GHashTable *known, const char *path, const char *own, GPtrArray *warnings,
                     GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "--known %s: No such file or directory", path);

    size_t count = 0;
    if (!known_add_campaigns(known, path, own, &count, error))
        return false;
    if (count)
        return true;

    /* A CI job's cache is empty the first time. */
    g_autoptr(GPtrArray) contents = folder_glob(path, "*");
    if (contents->len || !g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(
            error,
            "--known %s: holds no campaign; name a folder that vpfuzz wrote, or one above it",
            path);

    warning_add(warnings, "--known %s: is empty, so it makes no bug known", path);
    return true;
}
