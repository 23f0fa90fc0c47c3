/* Who calls whom, and what a fuzzer can reach. Nodes are positions in a list of functions. */
#pragma once

#include "program/function.h"

typedef struct {
    size_t size;
    GArray **callees, **callers; /* sets of guint32: direct calls only */
    GArray **references;         /* taken addresses and global tables */
} CallGraph;

CallGraph *call_graph_new(const GPtrArray *functions);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* The fewest steps from any function with one of these names, or -1. Taking a function's address,
 * or using a table that holds it, counts as a call. NULL when no function has such a name. */
int *call_graph_depths(const CallGraph *graph, const GPtrArray *functions,
                       const char *const *entries);
int *call_graph_depths_from(const CallGraph *graph, const GPtrArray *functions,
                            const bool *is_entry);
