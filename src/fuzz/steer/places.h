/* Maps locations in the source to a program's basic blocks, the places (SASTFuzz, Definition 1). */
#pragma once

#include "fuzz/steer/distances.h"
#include "program/coverage_map.h"
#include "program/flow_graph.h"

typedef enum {
    PLACE_MAPPED,
    PLACE_UNREACHABLE,
    PLACE_NOT_COMPILED,
    N_PLACE_STATUSES
} PlaceStatus;

extern const char *const place_status_names[N_PLACE_STATUSES];

typedef struct {
    char *file, *function; /* the file as the user names it */
    guint32 line;          /* the block's first */
    double score;
    PlaceStatus status;
    guint32 block; /* in the graph, unless it is not compiled */
} Place;

typedef struct {
    const FlowGraph *graph;
    GPtrArray *list;         /* Place, each block once */
    GHashTable *by_location; /* a block's number, or a location that is not compiled -> Place */
    GHashTable *functions_by_file; /* compiled path -> list of FlowFunction */
    GHashTable *files_by_name;     /* base name -> list of compiled paths */
    bool *is_reachable;            /* by block */
} Places;

Places *places_new(const FlowGraph *graph);
void places_free(Places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

/* Stands for all the blocks that hold a location's line. */
#define ANY_BLOCK (-1)

typedef struct {
    const char *file, *function; /* the function may be "" */
    guint32 line;                /* 0 means the function's entry */
    int block;                   /* its position in the function, or ANY_BLOCK */
} Location;

/* Adds the places at this location, and raises their scores to `score`. Returns a list that borrows
 * them. It is never empty, since a location without code gives a PLACE_NOT_COMPILED. */
GPtrArray *places_add(Places *places, Location location, double score);
/* A list that borrows the places of this status. */
GPtrArray *places_with_status(const Places *places, PlaceStatus status);
Distances *places_distances(const Places *places, const GPtrArray *mapped);

/* The text of targets.csv. It sorts the places, highest score first. */
GString *places_table(const Places *places);
/* Adds the places of such a table, which needs only the columns `file` and `line`. */
bool places_load(Places *places, const char *path, GError **error);

/* NULL when the block has no probe. */
Probe *probe_of_block(const CoverageMap *coverage_map, const FlowGraph *graph, guint32 block);
/* The probes that directing needs: at the places and at the deviation blocks. */
CoverageMap *places_probes(const FlowGraph *graph, const GPtrArray *mapped,
                           const Distances *distances);
