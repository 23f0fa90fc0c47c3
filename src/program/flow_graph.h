/* A program's inter-procedural control-flow graph. */
#pragma once

#include "base/error.h"

/* One compiled file's part of the graph: a table of strings, and a stream of numbers in which a
 * string is its index in that table. The stream has:
 * - for each function, its symbol, flags, type, file, name, line and count of blocks;
 * - after it, for each block, three lists, each after its length: successors, lines and calls.
 * A call is a string's index times N_CALL_KINDS, plus its kind. */
#define GRAPH_VARIANT "(aayau)"

/* A function's flags. */
enum {
    SYMBOL_LOCAL = 1,
    SYMBOL_ADDRESS_TAKEN = 2
};

typedef enum {
    CALL_DIRECT,
    CALL_INDIRECT, /* the string is a type */
    CALL_CALLBACK, /* a function handed to the direct call before it, as to qsort */
    N_CALL_KINDS
} CallKind;

typedef struct {
    const char *file, *name;
    guint32 line;
    guint32 first_block, blocks; /* a range of the graph's `blocks` */
} FlowFunction;

typedef struct {
    /* G_MAXUINT32 for a node that stands for all functions of one type. */
    guint32 function;
    guint32 first_line, n_lines; /* a range of `lines`, in rising order */
} FlowBlock;

typedef struct {
    guint32 from, to; /* blocks */
    bool is_call;
} FlowEdge;

typedef struct {
    GArray *functions; /* FlowFunction */
    GArray *blocks;    /* FlowBlock */
    GArray *lines;     /* guint32 */
    GArray *edges;     /* FlowEdge */
    GStringChunk *strings;
} FlowGraph;

/* Links the parts, a list of GVariant, into one graph; NULL if a part is damaged. A header's
 * function is in the graph once, however many parts hold it. */
FlowGraph *flow_graph_link(const GPtrArray *parts);
FlowGraph *flow_graph_new(void);
void flow_graph_free(FlowGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowGraph, flow_graph_free)

static inline const FlowBlock *flow_block(const FlowGraph *graph, size_t block)
{
    return &g_array_index(graph->blocks, FlowBlock, block);
}

static inline const FlowFunction *flow_function_of(const FlowGraph *graph, size_t block)
{
    return &g_array_index(graph->functions, FlowFunction, flow_block(graph, block)->function);
}

static inline const guint32 *flow_lines(const FlowGraph *graph, size_t block)
{
    return &g_array_index(graph->lines, guint32, flow_block(graph, block)->first_line);
}
