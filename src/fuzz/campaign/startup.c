#include "fuzz/campaign/startup.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/backlog.h"
#include "fuzz/bugs/earlier_ids.h"
#include "fuzz/bugs/known.h"
#include "fuzz/bugs/upgrade.h"
#include "fuzz/campaign/build.h"
#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/record.h"
#include "fuzz/campaign/team.h"

bool startup_check_folder(const RunOptions *options, GError **error)
{
    /* Others may be writing, and have checked it themselves. */
    if (options->is_prepared || team_is_running(options->folder) ||
        folder_is_half_archived(options->folder))
        return true;
    if (!folder_check_parts(options->folder, error))
        return false;

    g_autoptr(Record) record = record_load_plain(options->folder, error);
    return record != NULL;
}

static bool archive_if_rebuilt(const RunOptions *options, const char *target, GError **error)
{
    g_autofree char *changed = NULL;
    if (!build_compare(options->folder, target, &changed, error))
        return false;
    if (!changed && !options->is_rebuilt)
        return true;

    g_autoptr(Backlog) backlog = backlog_open(options->folder, NULL, error);
    if (!backlog)
        return false;
    g_autoptr(Record) record = record_load(options->folder, PLAIN_RECORD, backlog->ledger, error);
    if (!record)
        return false;

    /* The old tables must first get what only the journals hold. */
    backlog_gather(backlog, record_length_s(record));
    if (!ledger_save(backlog->ledger, error))
        return false;

    g_autofree char *archive = folder_archive(options->folder, error);
    if (!archive)
        return false;

    options_tell(
        options,
        "%s is not the build that was fuzzed, so a new record begins. The old one is now %s.",
        changed ? changed : target, archive);
    return true;
}

static bool take_up_earlier_bugs(const char *folder, GHashTable *known, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_load(folder, error);
    if (!ledger)
        return false;
    known_add_ledger(known, ledger);

    g_autoptr(GPtrArray) archives = folder_glob(folder, BUILDS_FOLDER "/*/" SETTINGS_FILE);
    for (guint i = 0; i < archives->len; i++) {
        g_autofree char *archive = g_path_get_dirname(archives->pdata[i]);
        g_autoptr(Ledger) archived = ledger_read_all(archive, error);
        if (!archived)
            return false;

        g_autoptr(BugStore) bugs = ledger_bugs(archived, DEFAULT_BUG_RULE);
        known_add_ledger(known, archived);
        earlier_ids_add(ledger->earlier_ids, bugs);
    }
    return earlier_ids_write(ledger->earlier_ids, folder, error);
}

bool startup_upgrade_folder(const char *folder, const char *target, GError **error)
{
    g_autoptr(GPtrArray) archives = folder_glob(folder, BUILDS_FOLDER "/*/" SETTINGS_FILE);
    for (guint i = 0; i < archives->len; i++) {
        g_autofree char *archive = g_path_get_dirname(archives->pdata[i]);
        if (!upgrade_folder(archive, NULL, error))
            return false;
    }
    return upgrade_folder(folder, target, error);
}

bool startup_prepare_folder(const RunOptions *options, const char *target, GError **error)
{
    if (options->is_prepared)
        return true;

    if (folder_is_half_archived(options->folder)) {
        g_autofree char *archive = folder_archive(options->folder, error);
        if (!archive)
            return false;
    }
    if (!startup_upgrade_folder(options->folder, target, error))
        return false;
    if (settings_exist(options->folder) && !archive_if_rebuilt(options, target, error))
        return false;

    g_autoptr(GHashTable) known = string_map_new(NULL);
    if (!take_up_earlier_bugs(options->folder, known, error))
        return false;
    return team_share_known(options->folder, known, error);
}
