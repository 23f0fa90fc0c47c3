#include "fuzz/steer/distances.h"

#include "program/coverage_map.h"

#define UNSEEN G_MAXUINT32

typedef enum {
    ALONG_EDGES,
    AGAINST_EDGES
} SearchDirection;

/* A breadth-first search that can be run again at the cost of what it visited. */
typedef struct {
    const FlowGraph *graph;

    /* Compressed sparse rows: block b's neighbours are at first[b] up to first[b + 1]. */
    guint32 *first;
    guint32 *neighbours;

    guint32 *distance; /* by block, or UNSEEN */
    GArray *visited;   /* blocks in order of distance; also the search's queue */
} Search;

static FlowEdge edge_at(const FlowGraph *graph, guint index, SearchDirection direction)
{
    FlowEdge edge = g_array_index(graph->edges, FlowEdge, index);
    if (direction == ALONG_EDGES)
        return edge;

    return (FlowEdge){.from = edge.to, .to = edge.from, .is_call = edge.is_call};
}

/* A counting sort of the edges. The sums are made one place too far right, so that first[b + 1]
 * can serve as block b's cursor, and ends where the next block's neighbours begin. */
static void list_neighbours(Search *search, SearchDirection direction)
{
    const FlowGraph *graph = search->graph;
    size_t blocks = graph->blocks->len;

    for (guint i = 0; i < graph->edges->len; i++) {
        FlowEdge edge = edge_at(graph, i, direction);
        search->first[edge.from + 2]++;
    }

    for (size_t i = 2; i < blocks + 2; i++)
        search->first[i] += search->first[i - 1];

    for (guint i = 0; i < graph->edges->len; i++) {
        FlowEdge edge = edge_at(graph, i, direction);
        guint32 cursor = search->first[edge.from + 1];
        search->neighbours[cursor] = edge.to;
        search->first[edge.from + 1]++;
    }
}

static Search search_new(const FlowGraph *graph, SearchDirection direction)
{
    size_t blocks = graph->blocks->len;
    Search search = {.graph = graph,
                     .first = g_new0(guint32, blocks + 2),
                     .neighbours = g_new(guint32, graph->edges->len + 1),
                     .distance = g_new(guint32, blocks + 1),
                     .visited = g_array_new(false, false, sizeof(guint32))};

    for (size_t block = 0; block < blocks; block++)
        search.distance[block] = UNSEEN;
    list_neighbours(&search, direction);
    return search;
}

static void search_clear(Search *search)
{
    g_free(search->first);
    g_free(search->neighbours);
    g_free(search->distance);
    g_array_unref(search->visited);
}

static bool is_type_node(const Search *search, guint32 block)
{
    return flow_block(search->graph, block)->function == G_MAXUINT32;
}

static bool visit(Search *search, guint32 block, guint32 distance)
{
    if (search->distance[block] != UNSEEN)
        return false;

    search->distance[block] = distance;
    g_array_append_val(search->visited, block);
    return true;
}

/* An indirect call leads through a node that stands for all functions of one type. That node is no
 * step of its own, so its neighbours get the same distance. */
static void visit_neighbours(Search *search, guint32 block, guint32 distance)
{
    for (guint32 i = search->first[block]; i < search->first[block + 1]; i++) {
        guint32 neighbour = search->neighbours[i];
        bool is_new = visit(search, neighbour, distance);
        if (is_new && is_type_node(search, neighbour))
            visit_neighbours(search, neighbour, distance);
    }
}

static void search_from(Search *search, const guint32 *starts, size_t count)
{
    for (guint i = 0; i < search->visited->len; i++)
        search->distance[g_array_index(search->visited, guint32, i)] = UNSEEN;
    g_array_set_size(search->visited, 0);

    for (size_t i = 0; i < count; i++)
        visit(search, starts[i], 0);

    for (guint i = 0; i < search->visited->len; i++) {
        guint32 block = g_array_index(search->visited, guint32, i);
        visit_neighbours(search, block, search->distance[block] + 1);
    }
}

/* SASTFuzz, Definition 2: a deviation block is a branch that can reach a place, and has a
 * successor that cannot. `to_places` has searched backwards from all places. Appends the blocks
 * to `deviations`, and returns for each block 1 + its position there, or 0. */
static guint32 *find_deviations(const Search *to_places, GArray *deviations)
{
    const FlowGraph *graph = to_places->graph;
    g_autofree guint32 *successors = g_new0(guint32, graph->blocks->len);
    g_autofree bool *can_deviate = g_new0(bool, graph->blocks->len);

    for (guint i = 0; i < graph->edges->len; i++) {
        const FlowEdge *edge = &g_array_index(graph->edges, FlowEdge, i);
        if (edge->is_call)
            continue;

        successors[edge->from]++;
        if (to_places->distance[edge->to] == UNSEEN)
            can_deviate[edge->from] = true;
    }

    guint32 *positions = g_new0(guint32, graph->blocks->len);
    for (guint32 block = 0; block < graph->blocks->len; block++) {
        bool reaches_place = to_places->distance[block] != UNSEEN;
        if (reaches_place && successors[block] > 1 && can_deviate[block]) {
            g_array_append_val(deviations, block);
            positions[block] = deviations->len;
        }
    }
    return positions;
}

/* SASTFuzz, Equation 1: the length of the shortest path from each deviation block to one place.
 * Where the paper gives -1, the block is left out of the list. Our paths follow calls but not
 * returns. `positions` is the result of find_deviations. */
static GArray *distances_to_place(Search *backwards, guint32 place, const guint32 *positions)
{
    search_from(backwards, &place, 1);

    GArray *list = g_array_new(false, false, sizeof(Distance));
    for (guint i = 0; i < backwards->visited->len; i++) {
        guint32 block = g_array_index(backwards->visited, guint32, i);
        if (!positions[block])
            continue;

        Distance path = {.deviation = positions[block] - 1, .distance = backwards->distance[block]};
        g_array_append_val(list, path);
    }
    return list;
}

Distances *distances_new(const FlowGraph *graph, const guint32 *places, size_t count)
{
    Distances *distances = g_new(Distances, 1);
    *distances =
        (Distances){.deviations = g_array_new(false, false, sizeof(guint32)),
                    .by_place = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};

    Search search = search_new(graph, AGAINST_EDGES);
    search_from(&search, places, count);
    g_autofree guint32 *positions = find_deviations(&search, distances->deviations);

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(distances->by_place, distances_to_place(&search, places[i], positions));

    search_clear(&search);
    return distances;
}

void distances_free(Distances *distances)
{
    if (!distances)
        return;

    g_array_unref(distances->deviations);
    g_ptr_array_unref(distances->by_place);
    g_free(distances);
}

static void add_entry_blocks(const FlowGraph *graph, const char *name, GArray *entries)
{
    for (guint i = 0; i < graph->functions->len; i++) {
        const FlowFunction *function = &g_array_index(graph->functions, FlowFunction, i);
        if (g_str_equal(function->name, name))
            g_array_append_val(entries, function->first_block);
    }
}

bool *reachable_blocks(const FlowGraph *graph)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(guint32));
    add_entry_blocks(graph, HARNESS_FUNCTION, entries);
    if (!entries->len)
        add_entry_blocks(graph, "main", entries);

    Search search = search_new(graph, ALONG_EDGES);
    search_from(&search, (guint32 *)entries->data, entries->len);

    bool *is_reachable = g_new(bool, graph->blocks->len);
    for (guint block = 0; block < graph->blocks->len; block++)
        is_reachable[block] = !entries->len || search.distance[block] != UNSEEN;

    search_clear(&search);
    return is_reachable;
}
