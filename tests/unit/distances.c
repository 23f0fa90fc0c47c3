/* Distances and deviation blocks on random graphs, against Floyd and Warshall's search. */
#include "fuzz/steer/distances.h"
#include "fuzz/steer/places.h"

enum {
    BLOCKS = 14,
    TYPE_NODE = BLOCKS - 1,
    PLACES = 3,
    FAR = 1000
};

static FlowGraph *random_graph(GRand *random, int steps[BLOCKS][BLOCKS])
{
    FlowGraph *graph = flow_graph_new();
    for (guint32 from = 0; from < BLOCKS; from++) {
        g_array_append_vals(graph->blocks,
                            &(FlowBlock){.function = from == TYPE_NODE ? G_MAXUINT32 : 0}, 1);
        for (guint32 to = 0; to < BLOCKS; to++) {
            bool has_edge = from != to && g_rand_int_range(random, 0, 8) == 0;
            steps[from][to] = from == to ? 0 : has_edge ? to != TYPE_NODE : FAR;
            g_array_append_vals(graph->edges,
                                &(FlowEdge){from, to,
                                            from == TYPE_NODE || to == TYPE_NODE ||
                                                g_rand_int_range(random, 0, 4) == 0},
                                has_edge);
        }
    }
    for (int via = 0; via < BLOCKS; via++)
        for (int from = 0; from < BLOCKS; from++)
            for (int to = 0; to < BLOCKS; to++)
                steps[from][to] = MIN(steps[from][to], steps[from][via] + steps[via][to]);
    return graph;
}

static bool reaches_a_place(const int *steps)
{
    return MIN(steps[0], MIN(steps[1], steps[2])) < FAR;
}

static bool deviates(const FlowGraph *graph, int steps[BLOCKS][BLOCKS], guint32 block)
{
    int ways = 0, ways_off = 0;
    for (guint i = 0; i < graph->edges->len; i++) {
        FlowEdge edge = g_array_index(graph->edges, FlowEdge, i);
        ways += edge.from == block && !edge.is_call;
        ways_off += edge.from == block && !edge.is_call && !reaches_a_place(steps[edge.to]);
    }
    return reaches_a_place(steps[block]) && ways > 1 && ways_off > 0;
}

static int stored_distance(const GArray *list, guint32 deviation)
{
    for (guint i = 0; i < list->len; i++)
        if (g_array_index(list, Distance, i).deviation == deviation)
            return (int)g_array_index(list, Distance, i).distance;
    return FAR;
}

static void agree_with_brute_force(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    size_t checked = 0;
    for (int round = 0; round < 500; round++) {
        int steps[BLOCKS][BLOCKS];
        g_autoptr(FlowGraph) graph = random_graph(random, steps);
        g_autoptr(Distances) distances = distances_new(graph, (guint32[]){0, 1, 2}, PLACES);
        guint32 found = 0;
        for (guint32 block = 0; block < BLOCKS; block++) {
            if (!deviates(graph, steps, block))
                continue;
            g_assert_cmpuint(found, <, distances->deviations->len);
            g_assert_cmpuint(g_array_index(distances->deviations, guint32, found), ==, block);
            for (int place = 0; place < PLACES; place++)
                g_assert_cmpint(stored_distance(distances->by_place->pdata[place], found), ==,
                                steps[block][place]);
            found++;
        }
        g_assert_cmpuint(found, ==, distances->deviations->len);
        checked += found;
    }
    g_assert_cmpuint(checked, >, 300);
}

static void a_block_without_lines_takes_its_functions(void)
{
    g_autoptr(FlowGraph) graph = flow_graph_new();
    FlowFunction function = {.file = "a.c", .name = "main", .line = 7, .blocks = 1};
    FlowBlock block = {0};
    g_array_append_val(graph->functions, function);
    g_array_append_val(graph->blocks, block);

    g_autoptr(Places) places = places_new(graph);
    g_autoptr(GPtrArray) added =
        places_add(places, (Location){.file = "a.c", .function = "main", .block = -1}, 1);
    const Place *place = added->pdata[0];
    g_assert_cmpuint(place->line, ==, 7);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/distances/brute-force", agree_with_brute_force);
    g_test_add_func("/distances/no-lines", a_block_without_lines_takes_its_functions);
    return g_test_run();
}
