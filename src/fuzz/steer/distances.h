/* Deviation blocks (SASTFuzz, Definition 2) and their distances to places (Equation 1). */
#pragma once

#include "fuzz/steer/schedule.h"
#include "program/flow_graph.h"

typedef struct {
    GArray *deviations;  /* guint32: the deviation blocks, in rising order */
    GPtrArray *by_place; /* for each place, an array of Distance */
} Distances;

/* `places` are blocks. A step to a successor or into a callee counts 1. */
Distances *distances_new(const FlowGraph *graph, const guint32 *places, size_t count);
void distances_free(Distances *distances);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Distances, distances_free)

/* For each block, whether it can be reached from the harness, or else from main. In a program with
 * neither, every block counts as reachable. */
bool *reachable_blocks(const FlowGraph *graph);
