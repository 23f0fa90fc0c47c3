/* Each instance appends what it learns of artifacts to a journal of its own, at once. Whoever leads
 * the campaign reads them all. */
#pragma once

#include "fuzz/bugs/artifact.h"

#define JOURNAL_SUFFIX ".journal"

/* `instance` is the instance's path without a suffix, such as "campaign/instances/1". */
bool journal_append(const char *instance, const Artifact *artifact, GError **error);

typedef struct JournalReader JournalReader;

JournalReader *journal_reader_new(const char *campaign);
void journal_reader_free(JournalReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JournalReader, journal_reader_free)

/* The entries that are new since the last call, as a list of Artifact. Those of `instance`, unless
 * that is NULL, are also added to `own`, which borrows them. */
GPtrArray *journal_read(JournalReader *reader, const char *instance, GPtrArray *own);
