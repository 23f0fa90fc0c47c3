/* Where recorded trials lie, and in which format. */
#pragma once

#include "stopping/timeline/trial.h"

typedef enum {
    SOURCE_FUZZTASTIC,
    SOURCE_GREEN_TABLE,
    SOURCE_FUZZBENCH,
    SOURCE_PLOT_DATA,
    SOURCE_MAGMA
} SourceKind;

/* A file or folder that holds one or more trials in one format. */
typedef struct {
    SourceKind kind;
    char *folder;
    GPtrArray *files; /* a single one, except for a folder of FuzzTastic reports */

    /* For FuzzTastic, where one source is one trial: */
    char *subject, *fuzzer, *trial;
    char *blocks_path; /* NULL when no metadata was found */
    bool is_own;       /* written by vpfuzz: its blocks can grow, and it may hold its predictions */
    bool counts_edges; /* the measure coverage counts edges, where the samples have them */
    double min_time_s, min_inputs, planned_s;
} Source;

/* A trial with the source's names and settings, and no samples yet. */
Trial *source_new_trial(const Source *source);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
