/* Maps places in the source to a program's basic blocks, the targets (SASTFuzz, Definition 1). */
#pragma once

#include "fuzz/steer/distances.h"
#include "program/coverage_map.h"
#include "program/flow_graph.h"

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
    GPtrArray *list;               /* Target, each block once */
    GHashTable *by_place;          /* a block's number, or a place that is not compiled -> Target */
    GHashTable *functions_by_file; /* compiled path -> list of FlowFunction */
    GHashTable *files_by_name;     /* base name -> list of compiled paths */
    bool *is_reachable;            /* by block */
} Targets;

Targets *targets_new(const FlowGraph *graph);
void targets_free(Targets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Targets, targets_free)

/* Stands for all the blocks that hold a place's line. */
#define ANY_BLOCK (-1)

typedef struct {
    const char *file, *function; /* the function may be "" */
    guint32 line;                /* 0 means the function's entry */
    int block;                   /* its position in the function, or ANY_BLOCK */
} Place;

/* Adds the targets at this place, and raises their scores to `score`. Returns a list that borrows
 * them. It is never empty, since a place without code gives a TARGET_NOT_COMPILED. */
GPtrArray *targets_add(Targets *targets, Place place, double score);
/* A list that borrows the targets of this status. */
GPtrArray *targets_with_status(const Targets *targets, TargetStatus status);
Distances *targets_distances(const Targets *targets, const GPtrArray *mapped);

/* The text of targets.csv. It sorts the targets, highest score first. */
GString *targets_table(const Targets *targets);
/* Adds the targets of such a table, which needs only the columns `file` and `line`. */
bool targets_load(Targets *targets, const char *path, GError **error);

/* NULL when the block has no probe. */
Probe *probe_of_block(const CoverageMap *coverage_map, const FlowGraph *graph, guint32 block);
/* The probes that directing needs: at the targets and at the deviation blocks. */
CoverageMap *targets_probes(const FlowGraph *graph, const GPtrArray *mapped,
                            const Distances *distances);
