#include "fuzz/bugs/known.h"

#include "fuzz/bugs/backlog.h"
#include "stopping/timeline/settings.h"

void known_add_bug(GHashTable *known, const Bug *bug)
{
    g_hash_table_add(known, g_strdup(bug->id));
    for (guint i = 0; i < bug->other_ids->len; i++)
        g_hash_table_add(known, g_strdup(bug->other_ids->pdata[i]));
}

void known_add_ledger(GHashTable *known, const Ledger *ledger)
{
    g_autoptr(BugStore) store = ledger_bugs(ledger);

    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        known_add_bug(known, bug);

        /* A folder that finds it afresh names it after its key. */
        const Testcase *testcase = bug->testcases->pdata[0];
        g_hash_table_add(known, g_strdup(testcase->key));
    }
}

bool known_add_campaign(GHashTable *known, const char *folder, GError **error)
{
    g_autoptr(CampaignSettings) settings = settings_load(folder, error);
    if (!settings)
        return false;

    g_autoptr(Ledger) ledger = ledger_read_all(folder, error);
    if (!ledger)
        return false;

    known_add_ledger(known, ledger);
    return true;
}
