#include "fuzz/bugs/triage.h"

#include "base/text.h"
#include "fuzz/bugs/store.h"

/* Of crashes with the same report from the fuzzer, one that repeats is enough. */
#define MAX_TRIES_PER_REPORT 3

Triage *triage_open(const char *campaign, const char *instance, GError **error)
{
    Ledger *ledger = ledger_load(campaign, error);
    if (!ledger)
        return NULL;

    Triage *triage = g_new(Triage, 1);
    *triage = (Triage){.ledger = ledger,
                       .reader = journal_reader_new(campaign),
                       .instance = g_strdup(instance),
                       .tries = string_map_new((GDestroyNotify)g_ptr_array_unref)};
    return triage;
}

void triage_free(Triage *triage)
{
    if (!triage)
        return;

    g_hash_table_unref(triage->tries);
    g_queue_clear(&triage->backlog);
    journal_reader_free(triage->reader);
    ledger_free(triage->ledger);
    g_free(triage->instance);
    g_free(triage);
}

/* Pending entries go first, since the outcome of a replay can lie in a journal that is read before
 * the one that names its input. */
static void note_entries(Ledger *ledger, const GPtrArray *entries, double time_s)
{
    for (guint i = 0; i < entries->len; i++) {
        const Finding *entry = entries->pdata[i];
        if (entry->repeat == REPEAT_PENDING)
            ledger_note(ledger, entry, time_s);
    }

    for (guint i = 0; i < entries->len; i++) {
        const Finding *entry = entries->pdata[i];
        if (entry->repeat != REPEAT_PENDING)
            ledger_note(ledger, entry, time_s);
    }

    /* The fuzzer's report can come after a replay that gave none. */
    for (guint i = 0; i < entries->len; i++) {
        const Finding *entry = entries->pdata[i];
        if (entry->repeat == REPEAT_PENDING && store_has_pending_report(ledger->campaign, entry))
            ledger_note(ledger, entry, time_s);
    }
}

void triage_gather(Triage *triage, double time_s)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) entries = journal_read(triage->reader, triage->instance, own);
    note_entries(triage->ledger, entries, time_s);

    for (guint i = 0; i < own->len; i++) {
        const Finding *entry = own->pdata[i];
        if (*entry->command)
            triage->own_inputs++;
        if (entry->repeat != REPEAT_PENDING)
            continue;

        const Finding *finding = ledger_find(triage->ledger, entry->class, entry->id);
        if (finding->repeat == REPEAT_PENDING)
            g_queue_push_tail(&triage->backlog, (void *)finding);
        else if (*finding->report)
            store_drop_pending_report(triage->ledger->campaign, finding);
    }
}

void triage_adopt_pending(Triage *triage)
{
    g_queue_clear(&triage->backlog);

    for (guint i = 0; i < triage->ledger->findings->len; i++) {
        Finding *finding = triage->ledger->findings->pdata[i];
        if (finding->repeat == REPEAT_PENDING)
            g_queue_push_tail(&triage->backlog, finding);
    }
}

/* Decides whether to replay the finding, and if so counts that as a try of its report. */
static bool take_try(Triage *triage, Finding *finding)
{
    if (!*finding->report)
        return true;

    if (!g_hash_table_contains(triage->tries, finding->report))
        g_hash_table_insert(triage->tries, g_strdup(finding->report), g_ptr_array_new());
    GPtrArray *tried = g_hash_table_lookup(triage->tries, finding->report);

    if (tried->len == MAX_TRIES_PER_REPORT)
        return false;
    const Finding *latest = tried->len ? tried->pdata[tried->len - 1] : NULL;
    if (latest && latest->repeat == REPEAT_YES)
        return false;

    g_ptr_array_add(tried, finding);
    return true;
}

bool triage_next(Triage *triage, const Finding **next, GError **error)
{
    *next = NULL;

    Finding *finding;
    while ((finding = g_queue_pop_head(&triage->backlog))) {
        if (finding->repeat != REPEAT_PENDING)
            continue;
        if (take_try(triage, finding)) {
            *next = finding;
            return true;
        }

        finding->repeat = REPEAT_UNTRIED;
        if (!journal_append(triage->instance, finding, error))
            return false;
    }
    return true;
}
