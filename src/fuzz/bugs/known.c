#include "fuzz/bugs/known.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/backlog.h"
#include "stopping/timeline/settings.h"

#include <string.h>

static char *mark_of(const Testcase *testcase, const char *statement)
{
    g_autofree char *text = g_strjoin("\n", testcase->family, testcase->function,
                                      path_name(testcase->file), statement, NULL);
    return text_digest(text, strlen(text));
}

/* A report that does not tell where its function starts, as none of an earlier release does, cannot
 * follow a line that moves. Its bug stands for its whole family in that function. */
static void add_testcase(GHashTable *known, const Testcase *testcase)
{
    g_hash_table_add(known, g_strdup(*testcase->name ? testcase->name : testcase->key));
    if (testcase->statement_count == 1)
        g_hash_table_add(known, mark_of(testcase, testcase->statement));
    else if (g_str_equal(testcase->name, testcase->key))
        g_hash_table_add(known, mark_of(testcase, ""));
}

void known_add_store(GHashTable *known, const BugStore *store)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        if (bug->is_fixed)
            continue;

        g_hash_table_add(known, g_strdup(bug->id));
        for (guint j = 0; j < bug->other_ids->len; j++)
            g_hash_table_add(known, g_strdup(bug->other_ids->pdata[j]));
        for (guint j = 0; j < bug->testcases->len; j++)
            add_testcase(known, bug->testcases->pdata[j]);
    }
}

void known_add_ledger(GHashTable *known, const Ledger *ledger)
{
    g_autoptr(BugStore) store = ledger_bugs(ledger, DEFAULT_BUG_RULE);
    known_add_store(known, store);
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

static bool has_testcase(GHashTable *known, const Testcase *testcase)
{
    g_autofree char *statement = mark_of(testcase, testcase->statement);
    g_autofree char *function = mark_of(testcase, "");

    return g_hash_table_contains(known, testcase->name) ||
           g_hash_table_contains(known, statement) || g_hash_table_contains(known, function);
}

bool known_has(GHashTable *known, const Bug *bug)
{
    for (guint i = 0; i < bug->other_ids->len; i++)
        if (g_hash_table_contains(known, bug->other_ids->pdata[i]))
            return true;
    for (guint i = 0; i < bug->testcases->len; i++)
        if (has_testcase(known, bug->testcases->pdata[i]))
            return true;
    return g_hash_table_contains(known, bug->id);
}
