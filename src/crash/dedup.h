/* Deduplicates crash reports by their top stack frames, as ClusterFuzz does.
 * See Green Fuzzing, section 4.3.3, and SASTFuzz, section 5.1.5. */
#pragma once

#include "crash/identity.h"

typedef struct {
    Crash *first_report;
    size_t reports;
} UniqueBug;

typedef struct {
    BugRule rule;
    GArray *bugs;          /* UniqueBug, in order of first appearance */
    GHashTable *positions; /* in `bugs`, by bug key */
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

/* The function of a frame, counted from the innermost; "" when the stack is not that deep. */
const char *dedup_frame_name(const Crash *crash, size_t depth);
