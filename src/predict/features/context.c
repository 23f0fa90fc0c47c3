#include "predict/features/context.h"

#include "predict/features/links.h"
#include "predict/features/neighbours.h"
#include "predict/features/vocabulary.h"

#include <math.h>
#include <string.h>

#define PAGERANK_ITERATIONS 20
/* Damping factors: the chance that a walk takes another step. */
#define FLOW_DAMPING 0.85
#define BELOW_DAMPING 0.7

/* Where walks start, each reader or writer weighs this much. */
#define TOPIC_WEIGHT 10
/* The harnesses together weigh this much for each listed function. */
#define HARNESS_WEIGHT 100

/* How many minima a MinHash sketch keeps. Each takes 16 bits of a name's SHA-384. */
#define SKETCH_SIZE 24
#define ANCESTOR_STEPS 14

/* A call, or a use of a function's address or of a global. */
typedef struct {
    guint32 from, to;
    double probability; /* that a walk at `from` takes this edge */
} Edge;

/* The features being computed, and the graph that they are computed on. */
typedef struct {
    const GPtrArray *functions;
    GArray *edges;
    double *values; /* by Context, then by function */
} ContextTable;

typedef enum {
    TO_CALLEES,
    TO_CALLERS
} Direction;

static const Function *function_at(const ContextTable *table, size_t index)
{
    return table->functions->pdata[index];
}

static double *column(const ContextTable *table, Context context)
{
    return table->values + (size_t)context * table->functions->len;
}

static void add_edges(GArray *edges, guint32 from, const GArray *targets, guint out_degree)
{
    for (guint i = 0; i < targets->len; i++) {
        Edge edge = {
            .from = from,
            .to = g_array_index(targets, guint32, i),
            .probability = 1.0 / out_degree,
        };
        g_array_append_val(edges, edge);
    }
}

static GArray *list_edges(const CallGraph *graph)
{
    GArray *edges = g_array_new(false, false, sizeof(Edge));

    for (guint32 from = 0; from < graph->size; from++) {
        guint out_degree = graph->callees[from]->len + graph->references[from]->len;
        add_edges(edges, from, graph->callees[from], out_degree);
        add_edges(edges, from, graph->references[from], out_degree);
    }
    return edges;
}

static void mark_address_taken(const ContextTable *table, const CallGraph *graph)
{
    double *is_taken = column(table, CONTEXT_ADDRESS_TAKEN);

    for (size_t from = 0; from < graph->size; from++) {
        const GArray *references = graph->references[from];
        for (guint i = 0; i < references->len; i++)
            is_taken[g_array_index(references, guint32, i)] = 1;
    }
}

/* Adds to `arriving` what one step along the edges makes of `values`. */
static void propagate(const GArray *edges, Direction direction, const double *values,
                      double *arriving)
{
    for (guint i = 0; i < edges->len; i++) {
        const Edge *edge = &g_array_index(edges, Edge, i);
        if (direction == TO_CALLEES)
            arriving[edge->to] += edge->probability * values[edge->from];
        else
            arriving[edge->from] += edge->probability * values[edge->to];
    }
}

/* Personalized PageRank by power iteration, with the column's values as the restart vector. Unlike
 * in the textbook, that vector is not normalized, and a walk that steps out of a leaf is lost.
 *
 * TO_CALLEES gives how much of the values arrives at each function. TO_CALLERS is the transposed
 * iteration, which gives the mean of the values where a walk from each function ends. */
static void personalized_pagerank(const ContextTable *table, Context context, Direction direction,
                                  double damping)
{
    size_t count = table->functions->len;
    double *values = column(table, context);
    g_autofree double *restart = g_memdup2(values, count * sizeof *values);
    g_autofree double *arriving = g_new(double, count);

    for (int iteration = 0; iteration < PAGERANK_ITERATIONS; iteration++) {
        memset(arriving, 0, count * sizeof *arriving);
        propagate(table->edges, direction, values, arriving);

        for (size_t i = 0; i < count; i++)
            values[i] = (1 - damping) * restart[i] + damping * arriving[i];
    }
}

/* A MinHash sketch of a set of functions, in its k-mins form: each function has SKETCH_SIZE draws
 * from the exponential distribution, and the set keeps the least of each. */
typedef struct {
    float minima[SKETCH_SIZE];
} Sketch;

/* The draws follow from the function's file and name, and so survive edits elsewhere. */
static Sketch sketch_of_function(const Function *function)
{
    g_autofree char *name = g_strconcat(function->file, ":", function->name, NULL);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA384);
    guint8 digest[2 * SKETCH_SIZE];
    gsize digest_size = sizeof digest;
    g_checksum_update(hash, (guchar *)name, -1);
    g_checksum_get_digest(hash, digest, &digest_size);

    Sketch sketch;
    for (size_t k = 0; k < SKETCH_SIZE; k++) {
        double uniform = (digest[2 * k] * 256 + digest[2 * k + 1] + 0.5) / 65536;
        sketch.minima[k] = -log(uniform);
    }
    return sketch;
}

static void sketch_add(Sketch *sketch, const Sketch *added)
{
    for (size_t k = 0; k < SKETCH_SIZE; k++)
        sketch->minima[k] = MIN(sketch->minima[k], added->minima[k]);
}

/* The least of n exponential draws has the mean 1/n, and (k - 1) / (the sum of k such minima) is an
 * unbiased estimate of n. */
static double sketch_cardinality(const Sketch *sketch)
{
    double sum = 0;
    for (size_t k = 0; k < SKETCH_SIZE; k++)
        sum += sketch->minima[k];

    return (SKETCH_SIZE - 1) / sum;
}

/* Exact counts take quadratic time, so MinHash sketches are passed down the edges instead. */
static void estimate_ancestors(const ContextTable *table)
{
    size_t count = table->functions->len;
    g_autofree Sketch *sketches = g_new(Sketch, count);
    for (size_t i = 0; i < count; i++)
        sketches[i] = sketch_of_function(function_at(table, i));

    g_autofree Sketch *previous = g_new(Sketch, count);
    for (int step = 0; step < ANCESTOR_STEPS; step++) {
        memcpy(previous, sketches, count * sizeof *sketches);
        for (guint i = 0; i < table->edges->len; i++) {
            const Edge *edge = &g_array_index(table->edges, Edge, i);
            sketch_add(&sketches[edge->to], &previous[edge->from]);
        }
    }

    double *ancestors = column(table, CONTEXT_ANCESTORS);
    for (size_t i = 0; i < count; i++) {
        double estimate = round(sketch_cardinality(&sketches[i]));
        ancestors[i] = MAX(estimate, 1);
    }
}

/* Callers are in order and functions are sorted by file, so each file's callers stand together. */
static size_t count_calling_files(const ContextTable *table, const GArray *callers)
{
    size_t files = 0;
    const char *last_file = NULL;

    for (guint i = 0; i < callers->len; i++) {
        const Function *caller = function_at(table, g_array_index(callers, guint32, i));
        if (g_strcmp0(caller->file, last_file) != 0)
            files++;
        last_file = caller->file;
    }
    return files;
}

/* The position after the last function of the file that starts at `first`. */
static size_t end_of_file(const ContextTable *table, size_t first)
{
    const char *file = function_at(table, first)->file;

    size_t end = first + 1;
    while (end < table->functions->len && g_str_equal(function_at(table, end)->file, file))
        end++;
    return end;
}

/* Replaces each value by the mean over the listed functions of its file. */
static void average_by_file(const ContextTable *table, Context context)
{
    double *values = column(table, context);

    size_t first = 0;
    while (first < table->functions->len) {
        size_t end = end_of_file(table, first);
        double sum = 0;
        double listed = 0;
        for (size_t i = first; i < end; i++) {
            sum += values[i];
            if (function_at(table, i)->listed)
                listed++;
        }

        for (size_t i = first; i < end; i++)
            values[i] = sum / MAX(listed, 1);
        first = end;
    }
}

/* A global can be at depth 0 too, since a step to it is free. */
static bool is_harness(const ContextTable *table, const int *harness_depths, size_t index)
{
    return harness_depths[index] == 0 && !function_at(table, index)->is_global;
}

static void weigh_harnesses(const ContextTable *table, const int *harness_depths)
{
    double listed = 0;
    double harnesses = 0;
    for (size_t i = 0; i < table->functions->len; i++) {
        if (function_at(table, i)->listed)
            listed++;
        if (is_harness(table, harness_depths, i))
            harnesses++;
    }

    for (size_t i = 0; i < table->functions->len; i++)
        if (is_harness(table, harness_depths, i))
            column(table, CONTEXT_HARNESS_FLOW)[i] = HARNESS_WEIGHT * listed / harnesses;
}

static void measure_harness_flow(const ContextTable *table, const int *harness_depths)
{
    double *flow = column(table, CONTEXT_HARNESS_FLOW);
    if (!harness_depths) {
        for (size_t i = 0; i < table->functions->len; i++)
            flow[i] = NAN;
        return;
    }

    weigh_harnesses(table, harness_depths);
    personalized_pagerank(table, CONTEXT_HARNESS_FLOW, TO_CALLEES, FLOW_DAMPING);
    for (size_t i = 0; i < table->functions->len; i++)
        flow[i] = log1p(flow[i]);
}

/* A function's own part of each feature, which walks and means then spread. */
static void set_own_values(const ContextTable *table, const CallGraph *graph, size_t index)
{
    const Function *function = function_at(table, index);
    column(table, CONTEXT_CODE_FLOW)[index] = function->counts[COUNT_LOC];
    column(table, CONTEXT_STRINGS_BELOW)[index] = log1p(function->counts[COUNT_STRINGS]);
    column(table, CONTEXT_FILE_ORDERINGS)[index] = log1p(function->counts[COUNT_ORDERINGS]);
    column(table, CONTEXT_FILE_CALLING_FILES)[index] =
        count_calling_files(table, graph->callers[index]);

    unsigned name_topics = vocabulary_topics(function->name);
    if (name_topics & TOPIC_READ) {
        column(table, CONTEXT_READER_FLOW)[index] = TOPIC_WEIGHT;
        column(table, CONTEXT_READERS_BELOW)[index] = 1;
        column(table, CONTEXT_FILE_READERS)[index] = 1;
    }
    if (name_topics & TOPIC_WRITE)
        column(table, CONTEXT_WRITER_FLOW)[index] = TOPIC_WEIGHT;

    unsigned path_topics = vocabulary_topics(function->file);
    if (path_topics & TOPIC_WRITE)
        column(table, CONTEXT_WRITER_PATH)[index] = 1;
    if (path_topics & TOPIC_PLATFORM)
        column(table, CONTEXT_PLATFORM_PATH)[index] = 1;
}

static void spread_own_values(const ContextTable *table)
{
    personalized_pagerank(table, CONTEXT_READER_FLOW, TO_CALLEES, FLOW_DAMPING);
    personalized_pagerank(table, CONTEXT_WRITER_FLOW, TO_CALLEES, FLOW_DAMPING);
    personalized_pagerank(table, CONTEXT_CODE_FLOW, TO_CALLEES, FLOW_DAMPING);

    personalized_pagerank(table, CONTEXT_READERS_BELOW, TO_CALLERS, BELOW_DAMPING);
    personalized_pagerank(table, CONTEXT_STRINGS_BELOW, TO_CALLERS, BELOW_DAMPING);

    average_by_file(table, CONTEXT_FILE_ORDERINGS);
    average_by_file(table, CONTEXT_FILE_READERS);
    average_by_file(table, CONTEXT_FILE_CALLING_FILES);
}

/* This needs the finished CONTEXT_READER_FLOW. */
static void measure_neighbours(const ContextTable *table, const CallGraph *graph)
{
    const GPtrArray *functions = table->functions;
    g_autoptr(GPtrArray) links = links_find(functions, graph);

    neighbours_mark_cycles(links, column(table, CONTEXT_RECURSIVE));
    neighbours_average_callees(functions, links, COUNT_POINTER_STEPS,
                               column(table, CONTEXT_CALLEE_POINTER_STEPS));
    neighbours_average_callers(functions, links, COUNT_STRINGS,
                               column(table, CONTEXT_CALLER_STRINGS));
    neighbours_average_folders(functions, column(table, CONTEXT_READER_FLOW),
                               column(table, CONTEXT_FOLDER_READER_FLOW));
}

double *context_measure(const GPtrArray *functions, const CallGraph *graph,
                        const int *harness_depths)
{
    size_t n_values = (size_t)N_CONTEXTS * functions->len;
    g_autoptr(GArray) edges = list_edges(graph);
    ContextTable table = {
        .functions = functions,
        .edges = edges,
        .values = g_new0(double, n_values),
    };

    mark_address_taken(&table, graph);
    estimate_ancestors(&table);
    measure_harness_flow(&table, harness_depths);

    for (size_t i = 0; i < functions->len; i++)
        if (function_at(&table, i)->listed)
            set_own_values(&table, graph, i);
    spread_own_values(&table);
    measure_neighbours(&table, graph);

    for (size_t i = 0; i < n_values; i++)
        table.values[i] = round(table.values[i] * 100) / 100;
    return table.values;
}
