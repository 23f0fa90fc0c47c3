/* Keeps one instance's view of a campaign's artifacts, and its backlog of those to rerun. */
#pragma once

#include "fuzz/bugs/journal.h"
#include "fuzz/bugs/ledger.h"

typedef struct {
    Ledger *ledger;
    JournalReader *reader;
    char *instance;
    size_t own_inputs; /* how often the instance's journal has named a failing input */
    GQueue queue;      /* of the ledger's artifacts */
    GQueue postponed;  /* taken out of the backlog for now */
    GHashTable *tries; /* by report: a list of the artifacts that were rerun for it */
} Backlog;

/* Writes nothing. `instance` is NULL for a caller that only reads. */
Backlog *backlog_open(const char *campaign, const char *instance, GError **error);
void backlog_free(Backlog *backlog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backlog, backlog_free)

/* Merges the journals' new entries into the ledger, at this age of the campaign. The instance's own
 * pending artifacts join its backlog. */
void backlog_gather(Backlog *backlog, double time_s);
/* Adds to the backlog what earlier runs left. */
void backlog_adopt_pending(Backlog *backlog);

typedef bool (*ArtifactTest)(const Artifact *artifact, void *data);

/* Sets `next` to the artifact to rerun now, or to NULL. One that `must_wait` is postponed. */
bool backlog_next(Backlog *backlog, ArtifactTest must_wait, void *data, const Artifact **next,
                  GError **error);
/* Puts the postponed artifacts back into the backlog. */
void backlog_resume(Backlog *backlog);

/* A ledger with what the journals hold too, as after a kill. Writes nothing, and reads a folder of
 * any format. */
Ledger *ledger_read_all(const char *campaign, GError **error);
