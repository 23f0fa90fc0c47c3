#include "fuzz/bugs/triage.h"

#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/upgrade.h"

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
    g_queue_clear(&triage->postponed);
    journal_reader_free(triage->reader);
    ledger_free(triage->ledger);
    g_free(triage->instance);
    g_free(triage);
}

void triage_gather(Triage *triage, double time_s)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) entries = journal_read(triage->reader, triage->instance, own);
    ledger_note_all(triage->ledger, entries, time_s);

    for (guint i = 0; i < own->len; i++) {
        const Artifact *entry = own->pdata[i];
        if (*entry->command)
            triage->own_inputs++;
        if (entry->repeat != REPEAT_PENDING)
            continue;

        const Artifact *artifact = ledger_find(triage->ledger, entry->class, entry->id);
        if (artifact->repeat == REPEAT_PENDING)
            g_queue_push_tail(&triage->backlog, (void *)artifact);
        else if (*artifact->report)
            store_drop_pending_report(triage->ledger->campaign, artifact);
    }
}

void triage_adopt_pending(Triage *triage)
{
    g_queue_clear(&triage->backlog);

    for (guint i = 0; i < triage->ledger->artifacts->len; i++) {
        Artifact *artifact = triage->ledger->artifacts->pdata[i];
        if (artifact->repeat == REPEAT_PENDING)
            g_queue_push_tail(&triage->backlog, artifact);
    }
}

/* Decides whether to rerun the artifact, and if so counts that as a try of its report. */
static bool take_try(Triage *triage, Artifact *artifact)
{
    if (!*artifact->report)
        return true;

    if (!g_hash_table_contains(triage->tries, artifact->report))
        g_hash_table_insert(triage->tries, g_strdup(artifact->report), g_ptr_array_new());
    GPtrArray *tried = g_hash_table_lookup(triage->tries, artifact->report);

    if (tried->len == MAX_TRIES_PER_REPORT)
        return false;
    const Artifact *latest = tried->len ? tried->pdata[tried->len - 1] : NULL;
    if (latest && latest->repeat == REPEAT_YES)
        return false;

    g_ptr_array_add(tried, artifact);
    return true;
}

void triage_resume(Triage *triage)
{
    while (!g_queue_is_empty(&triage->postponed))
        g_queue_push_head(&triage->backlog, g_queue_pop_tail(&triage->postponed));
}

bool triage_next(Triage *triage, ArtifactTest must_wait, void *data, const Artifact **next,
                 GError **error)
{
    *next = NULL;

    Artifact *artifact;
    while ((artifact = g_queue_pop_head(&triage->backlog))) {
        if (artifact->repeat != REPEAT_PENDING)
            continue;
        if (must_wait(artifact, data)) {
            g_queue_push_tail(&triage->postponed, artifact);
            continue;
        }
        if (take_try(triage, artifact)) {
            *next = artifact;
            return true;
        }

        artifact->repeat = REPEAT_UNTRIED;
        if (!journal_append(triage->instance, artifact, error))
            return false;
    }
    return true;
}

Ledger *triage_read_all(const char *campaign, GError **error)
{
    if (upgrade_is_due(campaign))
        return upgrade_read_ledger(campaign, error);

    g_autoptr(Triage) triage = triage_open(campaign, NULL, error);
    if (!triage)
        return NULL;

    triage_gather(triage, 0);
    return g_steal_pointer(&triage->ledger);
}
