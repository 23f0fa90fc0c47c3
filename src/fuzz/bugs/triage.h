/* The file in which users keep their decisions on bugs: what to ignore, which are the same, and
 * which frames are no part of a bug's identity. */
#pragma once

#include "crash/bug_store.h"

#define TRIAGE_FILE ".greenfuzz-triage"

typedef struct {
    char *path;
    GPtrArray *decisions;
    GStrv skipped_frames; /* for a BugRule */
} Triage;

/* A NULL `path` gives one without decisions. A line that cannot be read gets a warning. */
Triage *triage_load(const char *path, GPtrArray *warnings, GError **error);
void triage_free(Triage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Triage, triage_free)

/* Sets anew what each bug `is_ignored` for, and which it is the `same_as`. */
void triage_apply(const Triage *triage, BugStore *store);
/* Warns of each line that matches nothing. The store's reports lie below `folder`. */
void triage_check_use(const Triage *triage, const BugStore *store, const char *folder,
                      GPtrArray *warnings);
