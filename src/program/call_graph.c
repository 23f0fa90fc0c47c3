#include "program/call_graph.h"

#include "program/function_index.h"

#define UNREACHED (-1)

static GArray *nodes_new(void)
{
    return g_array_new(false, false, sizeof(guint32));
}

/* Maps each function's key to the nodes that define it. */
static GHashTable *index_definitions(const GPtrArray *functions)
{
    GHashTable *definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

    for (guint32 node = 0; node < functions->len; node++) {
        const Function *function = functions->pdata[node];
        GArray *nodes = g_hash_table_lookup(definitions, function->key);
        if (!nodes) {
            nodes = nodes_new();
            g_hash_table_insert(definitions, function->key, nodes);
        }
        g_array_append_val(nodes, node);
    }
    return definitions;
}

/* Several files may define one external name: a project's programs, or variants for each platform.
 * A definition in the caller's own file is the one meant; otherwise each could be. */
static void add_meant_definitions(GArray *nodes, const GArray *candidates, const Function *caller,
                                  const GPtrArray *functions)
{
    for (guint i = 0; i < candidates->len; i++) {
        guint32 node = g_array_index(candidates, guint32, i);
        const Function *candidate = functions->pdata[node];
        if (g_str_equal(candidate->file, caller->file)) {
            g_array_append_val(nodes, node);
            return;
        }
    }

    g_array_append_vals(nodes, candidates->data, candidates->len);
}

static GArray *resolve_keys(GStrv keys, const Function *caller, GHashTable *definitions,
                            const GPtrArray *functions)
{
    GArray *nodes = nodes_new();
    for (char **key = keys; *key; key++) {
        const GArray *candidates = g_hash_table_lookup(definitions, *key);
        if (candidates)
            add_meant_definitions(nodes, candidates, caller, functions);
    }

    numbers_make_set(nodes);
    return nodes;
}

static void add_to_callers(CallGraph *graph, guint32 caller)
{
    const GArray *callees = graph->callees[caller];

    for (guint i = 0; i < callees->len; i++) {
        guint32 callee = g_array_index(callees, guint32, i);
        g_array_append_val(graph->callers[callee], caller);
    }
}

CallGraph *call_graph_new(const GPtrArray *functions)
{
    size_t size = functions->len;
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){
        .size = size,
        .callees = g_new(GArray *, size),
        .callers = g_new(GArray *, size),
        .references = g_new(GArray *, size),
    };
    for (size_t i = 0; i < size; i++)
        graph->callers[i] = nodes_new();

    g_autoptr(GHashTable) definitions = index_definitions(functions);
    for (guint32 i = 0; i < size; i++) {
        const Function *function = functions->pdata[i];
        graph->callees[i] = resolve_keys(function->callees, function, definitions, functions);
        graph->references[i] = resolve_keys(function->references, function, definitions, functions);
        if (function->listed)
            add_to_callers(graph, i);
    }
    return graph;
}

void call_graph_free(CallGraph *graph)
{
    if (!graph)
        return;

    for (size_t i = 0; i < graph->size; i++) {
        g_array_unref(graph->callees[i]);
        g_array_unref(graph->callers[i]);
        g_array_unref(graph->references[i]);
    }

    g_free(graph->callees);
    g_free(graph->callers);
    g_free(graph->references);
    g_free(graph);
}

/* A step to a global is free, so globals go to the front of the queue. */
static void enqueue_unreached(const GArray *successors, int depth, const GPtrArray *functions,
                              int *depths, GQueue *queue)
{
    for (guint i = 0; i < successors->len; i++) {
        guint32 node = g_array_index(successors, guint32, i);
        if (depths[node] != UNREACHED)
            continue;

        const Function *successor = functions->pdata[node];
        if (successor->is_global) {
            depths[node] = depth;
            g_queue_push_head(queue, GUINT_TO_POINTER(node));
        } else {
            depths[node] = depth + 1;
            g_queue_push_tail(queue, GUINT_TO_POINTER(node));
        }
    }
}

/* A 0-1 breadth-first search from all entries at once. */
int *call_graph_depths_from(const CallGraph *graph, const GPtrArray *functions,
                            const bool *is_entry)
{
    g_autofree int *depths = g_new(int, graph->size);
    GQueue queue = G_QUEUE_INIT;
    for (guint32 i = 0; i < graph->size; i++) {
        depths[i] = is_entry[i] ? 0 : UNREACHED;
        if (is_entry[i])
            g_queue_push_tail(&queue, GUINT_TO_POINTER(i));
    }
    if (g_queue_is_empty(&queue))
        return NULL;

    while (!g_queue_is_empty(&queue)) {
        guint32 node = GPOINTER_TO_UINT(g_queue_pop_head(&queue));
        enqueue_unreached(graph->callees[node], depths[node], functions, depths, &queue);
        enqueue_unreached(graph->references[node], depths[node], functions, depths, &queue);
    }
    return g_steal_pointer(&depths);
}

static bool has_name_among(const Function *function, const char *const *names)
{
    g_autofree char *plain = function_plain_name(function->name);
    return g_strv_contains(names, function->name) || g_strv_contains(names, plain);
}

int *call_graph_depths(const CallGraph *graph, const GPtrArray *functions,
                       const char *const *entries)
{
    g_autofree bool *is_entry = g_new(bool, graph->size + 1);
    for (guint32 i = 0; i < graph->size; i++) {
        const Function *function = functions->pdata[i];
        is_entry[i] = !function->is_global && has_name_among(function, entries);
    }

    return call_graph_depths_from(graph, functions, is_entry);
}
