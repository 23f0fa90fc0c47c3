#include "targets/distances.h"

#include "program/coverage_map.h"

#include <string.h>

#define UNSEEN G_MAXUINT32

/* A breadth-first search that can be run again at the cost of what it visited. */
typedef struct {
    const FlowGraph *graph;
    guint32 *first, *neighbours; /* those of block b are at first[b] to first[b + 1] */
    guint32 *distance;
    GArray *visited; /* in order of distance */
} Search;

static Search search_new(const FlowGraph *graph, bool backwards)
{
    size_t count = graph->blocks->len;
    Search s = {graph, g_new0(guint32, count + 2), g_new(guint32, graph->edges->len + 1),
                g_new(guint32, count + 1), g_array_new(false, false, sizeof(guint32))};
    memset(s.distance, 0xff, count * sizeof *s.distance);
    const FlowEdge *edges = (FlowEdge *)graph->edges->data;
    for (guint i = 0; i < graph->edges->len; i++)
        s.first[(backwards ? edges[i].to : edges[i].from) + 2]++;
    for (size_t i = 2; i < count + 2; i++)
        s.first[i] += s.first[i - 1];
    for (guint i = 0; i < graph->edges->len; i++)
        s.neighbours[s.first[(backwards ? edges[i].to : edges[i].from) + 1]++] =
            backwards ? edges[i].from : edges[i].to;
    return s;
}

static void search_clear(Search *s)
{
    g_free(s->first);
    g_free(s->neighbours);
    g_free(s->distance);
    g_array_unref(s->visited);
}

static bool is_type_node(const Search *s, guint32 block)
{
    return flow_block(s->graph, block)->function == G_MAXUINT32;
}

static bool visit(Search *s, guint32 block, guint32 distance)
{
    if (s->distance[block] != UNSEEN)
        return false;
    s->distance[block] = distance;
    g_array_append_val(s->visited, block);
    return true;
}

/* A node that stands for a type is no step of its own, so it is passed at once. */
static void visit_neighbours(Search *s, guint32 block, guint32 distance)
{
    for (guint32 i = s->first[block]; i < s->first[block + 1]; i++)
        if (visit(s, s->neighbours[i], distance) && is_type_node(s, s->neighbours[i]))
            visit_neighbours(s, s->neighbours[i], distance);
}

static void search_from(Search *s, const guint32 *starts, size_t count)
{
    for (guint i = 0; i < s->visited->len; i++)
        s->distance[g_array_index(s->visited, guint32, i)] = UNSEEN;
    g_array_set_size(s->visited, 0);
    for (size_t i = 0; i < count; i++)
        visit(s, starts[i], 0);
    for (guint i = 0; i < s->visited->len; i++) {
        guint32 block = g_array_index(s->visited, guint32, i);
        visit_neighbours(s, block, s->distance[block] + 1);
    }
}

/* Returns for each block 1 + its position among the deviation blocks, or 0. */
static guint32 *find_deviations(const Search *to_any, GArray *deviations)
{
    const FlowGraph *graph = to_any->graph;
    g_autofree guint32 *ways = g_new0(guint32, graph->blocks->len),
                       *ways_off = g_new0(guint32, graph->blocks->len);
    for (guint i = 0; i < graph->edges->len; i++) {
        const FlowEdge *edge = &g_array_index(graph->edges, FlowEdge, i);
        ways[edge->from] += !edge->is_call;
        ways_off[edge->from] += !edge->is_call && to_any->distance[edge->to] == UNSEEN;
    }
    guint32 *positions = g_new0(guint32, graph->blocks->len);
    for (guint32 block = 0; block < graph->blocks->len; block++)
        if (to_any->distance[block] != UNSEEN && ways[block] > 1 && ways_off[block] > 0)
            positions[block] = g_array_append_val(deviations, block)->len;
    return positions;
}

Distances *distances_new(const FlowGraph *graph, const guint32 *targets, size_t count)
{
    Distances *distances = g_new(Distances, 1);
    *distances = (Distances){g_array_new(false, false, sizeof(guint32)),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    Search search = search_new(graph, true);
    search_from(&search, targets, count);
    g_autofree guint32 *positions = find_deviations(&search, distances->deviations);
    for (size_t t = 0; t < count; t++) {
        GArray *list = g_array_new(false, false, sizeof(Distance));
        search_from(&search, targets + t, 1);
        for (guint i = 0; i < search.visited->len; i++) {
            guint32 block = g_array_index(search.visited, guint32, i);
            if (positions[block])
                g_array_append_vals(list, &(Distance){positions[block] - 1, search.distance[block]},
                                    1);
        }
        g_ptr_array_add(distances->by_target, list);
    }
    search_clear(&search);
    return distances;
}

void distances_free(Distances *distances)
{
    if (!distances)
        return;
    g_array_unref(distances->deviations);
    g_ptr_array_unref(distances->by_target);
    g_free(distances);
}

bool *reachable_blocks(const FlowGraph *graph)
{
    static const char *const names[] = {HARNESS_FUNCTION, "main"};
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(guint32));
    for (size_t n = 0; n < G_N_ELEMENTS(names) && !entries->len; n++)
        for (guint i = 0; i < graph->functions->len; i++)
            if (g_str_equal(g_array_index(graph->functions, FlowFunction, i).name, names[n]))
                g_array_append_val(entries,
                                   g_array_index(graph->functions, FlowFunction, i).first_block);
    Search search = search_new(graph, false);
    search_from(&search, (guint32 *)entries->data, entries->len);
    bool *is_reachable = g_new(bool, graph->blocks->len);
    for (guint block = 0; block < graph->blocks->len; block++)
        is_reachable[block] = !entries->len || search.distance[block] != UNSEEN;
    search_clear(&search);
    return is_reachable;
}
