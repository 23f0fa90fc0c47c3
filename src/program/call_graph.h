/* Who calls whom, and what a fuzzer can reach. Nodes are positions in a list of functions. */
#pragma once

#include "program/function.h"

/* Each array has, for every node, a sorted set of guint32 nodes. */
typedef struct {
    size_t size;
    GArray **callees;    /* by direct calls only */
    GArray **callers;    /* the listed functions that call it directly */
    GArray **references; /* functions whose address it takes, and global tables that it uses */
} CallGraph;

CallGraph *call_graph_new(const GPtrArray *functions);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* For each node, the fewest steps from any function with one of these names, or -1. Taking a
 * function's address, or using a table that holds it, counts as a call. NULL when no function has
 * such a name. */
int *call_graph_depths(const CallGraph *graph, const GPtrArray *functions,
                       const char *const *entries);
/* The same, from the nodes that are marked in `is_entry`. */
int *call_graph_depths_from(const CallGraph *graph, const GPtrArray *functions,
                            const bool *is_entry);
