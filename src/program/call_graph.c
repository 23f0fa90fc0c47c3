#include "program/call_graph.h"

#include "program/function_index.h"

static GArray *nodes_new(void)
{
    return g_array_new(false, false, sizeof(guint32));
}

/* Several files may define one external name: a project's programs, or variants for each platform.
 * A definition in the caller's own file is the one meant; otherwise each could be. */
static GArray *resolve(GStrv keys, const Function *from, GHashTable *definitions,
                       const GPtrArray *functions)
{
    GArray *nodes = nodes_new();
    for (; *keys; keys++) {
        const GArray *all = g_hash_table_lookup(definitions, *keys);
        guint first = 0, count = all ? all->len : 0;
        for (guint i = 0; count > 1 && i < all->len; i++) {
            const Function *to = functions->pdata[g_array_index(all, guint32, i)];
            if (g_str_equal(to->file, from->file))
                first = i, count = 1;
        }
        if (count)
            g_array_append_vals(nodes, &g_array_index(all, guint32, first), count);
    }
    numbers_make_set(nodes);
    return nodes;
}

CallGraph *call_graph_new(const GPtrArray *functions)
{
    size_t size = functions->len;
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){size, g_new(GArray *, size), g_new(GArray *, size), g_new(GArray *, size)};
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint32 i = 0; i < size; i++) {
        const Function *function = functions->pdata[i];
        GArray *same = g_hash_table_lookup(definitions, function->key);
        if (!same)
            g_hash_table_insert(definitions, function->key, same = nodes_new());
        g_array_append_val(same, i);
        graph->callers[i] = nodes_new();
    }
    for (guint32 i = 0; i < size; i++) {
        const Function *function = functions->pdata[i];
        graph->callees[i] = resolve(function->callees, function, definitions, functions);
        graph->references[i] = resolve(function->references, function, definitions, functions);
        for (guint j = 0; function->listed && j < graph->callees[i]->len; j++)
            g_array_append_val(graph->callers[g_array_index(graph->callees[i], guint32, j)], i);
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
static void visit(const GArray *next, int depth, const GPtrArray *functions, int *depths,
                  GQueue *queue)
{
    for (guint i = 0; i < next->len; i++) {
        guint32 node = g_array_index(next, guint32, i);
        bool is_global = ((const Function *)functions->pdata[node])->is_global;
        if (depths[node] >= 0)
            continue;
        depths[node] = depth + !is_global;
        (is_global ? g_queue_push_head : g_queue_push_tail)(queue, GUINT_TO_POINTER(node));
    }
}

int *call_graph_depths(const CallGraph *graph, const GPtrArray *functions,
                       const char *const *entries)
{
    g_autofree bool *is_entry = g_new(bool, graph->size + 1);

    for (guint32 i = 0; i < graph->size; i++) {
        const Function *function = functions->pdata[i];
        g_autofree char *plain = function_plain_name(function->name);
        is_entry[i] = !function->is_global &&
                      (g_strv_contains(entries, function->name) || g_strv_contains(entries, plain));
    }
    return call_graph_depths_from(graph, functions, is_entry);
}

int *call_graph_depths_from(const CallGraph *graph, const GPtrArray *functions,
                            const bool *is_entry)
{
    g_autofree int *depths = g_new(int, graph->size);
    GQueue queue = G_QUEUE_INIT;
    for (guint32 i = 0; i < graph->size; i++) {
        depths[i] = is_entry[i] ? 0 : -1;
        if (depths[i] == 0)
            g_queue_push_tail(&queue, GUINT_TO_POINTER(i));
    }
    if (g_queue_is_empty(&queue))
        return NULL;
    while (!g_queue_is_empty(&queue)) {
        guint32 node = GPOINTER_TO_UINT(g_queue_pop_head(&queue));
        visit(graph->callees[node], depths[node], functions, depths, &queue);
        visit(graph->references[node], depths[node], functions, depths, &queue);
    }
    return g_steal_pointer(&depths);
}
