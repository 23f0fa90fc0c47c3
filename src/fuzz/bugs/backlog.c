#include "fuzz/bugs/backlog.h"

#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/upgrade.h"

/* Of crashes with the same report from the fuzzer, one that repeats is enough. */
#define MAX_TRIES_PER_REPORT 3

Backlog *backlog_open(const char *campaign, const char *instance, GError **error)
{
    Ledger *ledger = ledger_load(campaign, error);
    if (!ledger)
        return NULL;

    Backlog *backlog = g_new(Backlog, 1);
    *backlog = (Backlog){.ledger = ledger,
                         .reader = journal_reader_new(campaign),
                         .instance = g_strdup(instance),
                         .tries = string_map_new((GDestroyNotify)g_ptr_array_unref)};
    return backlog;
}

void backlog_free(Backlog *backlog)
{
    if (!backlog)
        return;

    g_hash_table_unref(backlog->tries);
    g_queue_clear(&backlog->queue);
    g_queue_clear(&backlog->postponed);
    journal_reader_free(backlog->reader);
    ledger_free(backlog->ledger);
    g_free(backlog->instance);
    g_free(backlog);
}

void backlog_gather(Backlog *backlog, double time_s)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) entries = journal_read(backlog->reader, backlog->instance, own);
    ledger_note_all(backlog->ledger, entries, time_s);

    for (guint i = 0; i < own->len; i++) {
        const Artifact *entry = own->pdata[i];
        if (*entry->command)
            backlog->own_inputs++;
        if (entry->repeat != REPEAT_PENDING)
            continue;

        const Artifact *artifact = ledger_find(backlog->ledger, entry->class, entry->id);
        if (artifact->repeat == REPEAT_PENDING)
            g_queue_push_tail(&backlog->queue, (void *)artifact);
        else if (*artifact->report)
            store_drop_pending_report(backlog->ledger->campaign, artifact);
    }
}

void backlog_adopt_pending(Backlog *backlog)
{
    g_queue_clear(&backlog->queue);

    for (guint i = 0; i < backlog->ledger->artifacts->len; i++) {
        Artifact *artifact = backlog->ledger->artifacts->pdata[i];
        if (artifact->repeat == REPEAT_PENDING)
            g_queue_push_tail(&backlog->queue, artifact);
    }
}

/* Decides whether to rerun the artifact, and if so counts that as a try of its report. */
static bool take_try(Backlog *backlog, Artifact *artifact)
{
    if (!*artifact->report)
        return true;

    if (!g_hash_table_contains(backlog->tries, artifact->report))
        g_hash_table_insert(backlog->tries, g_strdup(artifact->report), g_ptr_array_new());
    GPtrArray *tried = g_hash_table_lookup(backlog->tries, artifact->report);

    if (tried->len == MAX_TRIES_PER_REPORT)
        return false;
    const Artifact *latest = tried->len ? tried->pdata[tried->len - 1] : NULL;
    if (latest && latest->repeat == REPEAT_YES)
        return false;

    g_ptr_array_add(tried, artifact);
    return true;
}

void backlog_resume(Backlog *backlog)
{
    while (!g_queue_is_empty(&backlog->postponed))
        g_queue_push_head(&backlog->queue, g_queue_pop_tail(&backlog->postponed));
}

bool backlog_next(Backlog *backlog, ArtifactTest must_wait, void *data, const Artifact **next,
                  GError **error)
{
    *next = NULL;

    Artifact *artifact;
    while ((artifact = g_queue_pop_head(&backlog->queue))) {
        if (artifact->repeat != REPEAT_PENDING)
            continue;
        if (must_wait(artifact, data)) {
            g_queue_push_tail(&backlog->postponed, artifact);
            continue;
        }
        if (take_try(backlog, artifact)) {
            *next = artifact;
            return true;
        }

        artifact->repeat = REPEAT_UNTRIED;
        if (!journal_append(backlog->instance, artifact, error))
            return false;
    }
    return true;
}

Ledger *ledger_read_all(const char *campaign, GError **error)
{
    if (upgrade_is_due(campaign))
        return upgrade_read_ledger(campaign, error);

    g_autoptr(Backlog) backlog = backlog_open(campaign, NULL, error);
    if (!backlog)
        return NULL;

    backlog_gather(backlog, 0);
    return g_steal_pointer(&backlog->ledger);
}
