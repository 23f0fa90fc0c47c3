#include "live/opening.h"

#include "base/files.h"
#include "base/text.h"
#include "live/build.h"
#include "live/folder.h"
#include "live/record.h"
#include "live/team.h"
#include "triage/known.h"
#include "triage/triage.h"

bool opening_check(const RunOptions *options, GError **error)
{
    /* Others may be writing, and have checked it themselves. */
    if (team_is_at_work(options->folder) || folder_is_half_archived(options->folder))
        return true;
    if (!folder_check_parts(options->folder, error))
        return false;

    g_autoptr(Ledger) ledger = ledger_load(options->folder, error);
    g_autoptr(Record) record =
        ledger ? record_load(options->folder, PLAIN_RECORD, ledger, error) : NULL;
    return record != NULL;
}

static bool archive_if_rebuilt(const RunOptions *options, const char *target, GError **error)
{
    g_autoptr(Triage) triage = triage_open(options->folder, NULL, error);
    g_autoptr(Record) record =
        triage ? record_load(options->folder, PLAIN_RECORD, triage->ledger, error) : NULL;
    g_autofree char *changed = NULL;
    if (!record || !build_compare(options->folder, target, record->functions, &changed, error))
        return false;
    if (!changed)
        return true;

    triage_gather(triage, record_length_s(record));
    g_autofree char *archive =
        ledger_save(triage->ledger, error) ? folder_archive(options->folder, error) : NULL;
    if (archive)
        options_tell(
            options,
            "%s is not the build that was fuzzed, so a new record begins. The old one is now %s.",
            changed, archive);
    return archive != NULL;
}

static bool add_earlier_bugs(const char *folder, GHashTable *known, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_load(folder, error);
    if (!ledger)
        return false;
    known_add_ledger(known, ledger);

    g_autofree char *builds = g_build_filename(folder, BUILDS_FOLDER, NULL);
    return known_add_campaigns(known, builds, NULL, &(size_t){0}, error);
}

bool opening_settle(const RunOptions *options, const char *target, GError **error)
{
    if (folder_is_half_archived(options->folder)) {
        g_autofree char *archive = folder_archive(options->folder, error);
        if (!archive)
            return false;
    }
    if (settings_exist(options->folder) && !archive_if_rebuilt(options, target, error))
        return false;

    g_autoptr(GHashTable) known = string_map_new(NULL);
    return add_earlier_bugs(options->folder, known, error) &&
           team_share_known(options->folder, known, error);
}
