/* Places in the source, as blocks of a program (SASTFuzz, Definition 1). */
#pragma once

#include "program/coverage_map.h"
#include "program/flow_graph.h"
#include "targets/distances.h"

typedef enum {
    TARGET_MAPPED,
    TARGET_UNREACHABLE,
    TARGET_NOT_COMPILED,
    N_TARGET_STATUSES
} TargetStatus;

extern const char *const target_status_names[N_TARGET_STATUSES];

typedef struct {
    char *file, *function; /* the file as the user names it */
    guint32 line;          /* the block's first */
    double score;
    TargetStatus status;
    guint32 block; /* in the graph, unless it is not compiled */
} Target;

typedef struct {
    const FlowGraph *graph;
    GPtrArray *list; /* each block once */
    GHashTable *by_place, *functions_by_file, *files_by_name;
    bool *is_reachable;
} Targets;

Targets *targets_new(const FlowGraph *graph);
void targets_free(Targets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Targets, targets_free)

typedef struct {
    const char *file, *function; /* the function may be "" */
    guint32 line;                /* 0 means the function's entry */
    int block; /* its position in the function, or -1 for all that hold the line */
} Place;

/* Returns the targets at that place, borrowed; one at least. Each gets at least this score. */
GPtrArray *targets_add(Targets *targets, Place place, double score);
/* Those of this status, borrowed. */
GPtrArray *targets_with_status(const Targets *targets, TargetStatus status);
Distances *targets_distances(const Targets *targets, const GPtrArray *mapped);

/* targets.csv, highest score first. */
GString *targets_table(const Targets *targets);
/* A table needs only `file` and `line`. */
bool targets_load(Targets *targets, const char *path, GError **error);

Probe *probe_of_block(const CoverageMap *coverage_map, const FlowGraph *graph, guint32 block);
/* The probes that directing needs. */
CoverageMap *targets_probes(const FlowGraph *graph, const GPtrArray *mapped,
                            const Distances *distances);
