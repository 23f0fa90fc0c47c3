/* Groups a pile of crash logs into bugs, and writes bugs.csv. */
#pragma once

#include "crash/bug_store.h"

typedef struct {
    BugRule rule;
    BugStore *store;
    GHashTable *numbers; /* of the bugs, by id */
    size_t reports;
    GPtrArray *without_report; /* the paths of logs that hold none */
    GString *rows;             /* of the table, one for each report */
} Dedup;

Dedup *dedup_new(BugRule rule);
void dedup_free(Dedup *dedup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dedup, dedup_free)

bool dedup_add_log(Dedup *dedup, const char *path, GError **error);
/* bugs.csv, which numbers the bugs from 1. */
GString *dedup_table(const Dedup *dedup);
