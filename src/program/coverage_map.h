/* A program's probes, and how many inputs reached each. */
#pragma once

#include "base/error.h"

#define HARNESS_FUNCTION "LLVMFuzzerTestOneInput"
/* A compiled file's probes: file, function, line and block. */
#define PROBES_VARIANT "a(ayayuu)"

typedef struct {
    char *file, *function;
    guint32 line;  /* the function's */
    guint32 block; /* its position in the function: 0 is the entry */
    guint64 inputs;
} Probe;

typedef struct {
    GPtrArray *probes; /* in the order they were added */
    GHashTable *known; /* the same probes, as a set */
    guint64 inputs;    /* how many ran in all */
    double cpu_s;      /* the time that those inputs took */
    double edges;      /* as the fuzzer counts them; 0 when unknown */
} CoverageMap;

CoverageMap *coverage_map_new(void);
void coverage_map_free(CoverageMap *coverage_map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CoverageMap, coverage_map_free)

/* NULL when there is none. A header's function is one probe, however many files compiled it. */
Probe *coverage_map_find(const CoverageMap *coverage_map, const char *file, const char *function,
                         guint32 block);
/* Finds the probe, or adds it with no inputs. */
Probe *coverage_map_add(CoverageMap *coverage_map, const char *file, const char *function,
                        guint32 line, guint32 block);
/* Adds the bytes of a PROBES_VARIANT, and returns its probes in order, borrowed. */
GPtrArray *coverage_map_add_list(CoverageMap *coverage_map, const void *list, size_t size);
void coverage_map_clear_counts(CoverageMap *coverage_map);
/* Edges cannot be added, so the larger number stays. */
void coverage_map_add_counts(CoverageMap *sum, const CoverageMap *added);

/* The map as CSV: a row for each probe, after one without a function that has the totals. */
GString *coverage_map_table(const CoverageMap *coverage_map);
/* Adds the counts in such a table. */
bool coverage_map_add_table(CoverageMap *coverage_map, const char *path, GError **error);
