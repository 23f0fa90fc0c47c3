#include "features/context.h"

#include "features/links.h"
#include "features/neighbours.h"
#include "features/vocabulary.h"

#include <math.h>
#include <string.h>

#define WALK_STEPS 20
/* The chance that a walk takes another step. */
#define FLOW_ONWARD 0.85
#define BELOW_ONWARD 0.7
#define SKETCH_SIZE 24
#define ANCESTOR_STEPS 14

/* A call, or a use of a function's address or of a global. */
typedef struct {
    guint32 from, to;
    double share; /* of its origin's edges */
} Edge;

typedef struct {
    const GPtrArray *functions;
    GArray *edges;
    double *values;
} Measuring;

static const Function *function_at(const Measuring *m, size_t index)
{
    return m->functions->pdata[index];
}

static double *column(const Measuring *m, Context context)
{
    return m->values + (size_t)context * m->functions->len;
}

static void list_edges(const Measuring *m, const CallGraph *graph)
{
    for (guint32 from = 0; from < graph->size; from++) {
        const GArray *calls = graph->callees[from], *uses = graph->references[from];
        for (guint i = 0; i < calls->len + uses->len; i++) {
            Edge edge = {from,
                         i < calls->len ? g_array_index(calls, guint32, i)
                                        : g_array_index(uses, guint32, i - calls->len),
                         1.0 / (calls->len + uses->len)};
            g_array_append_val(m->edges, edge);
            column(m, CONTEXT_ADDRESS_TAKEN)[edge.to] =
                MAX(column(m, CONTEXT_ADDRESS_TAKEN)[edge.to], i >= calls->len);
        }
    }
}

/* A random walk down the edges that restarts from the column's values. Going `with` the edges it
 * says how much of them arrives at a function; against them, their mean where a walk from it ends.
 */
static void walk(const Measuring *m, Context context, bool with)
{
    size_t count = m->functions->len;
    double *values = column(m, context), onward = with ? FLOW_ONWARD : BELOW_ONWARD;
    g_autofree double *start = g_memdup2(values, count * sizeof *values);
    g_autofree double *arriving = g_new(double, count);
    for (int step = 0; step < WALK_STEPS; step++) {
        memset(arriving, 0, count * sizeof *arriving);
        for (guint i = 0; i < m->edges->len; i++) {
            const Edge *edge = &g_array_index(m->edges, Edge, i);
            arriving[with ? edge->to : edge->from] +=
                edge->share * values[with ? edge->from : edge->to];
        }
        for (size_t i = 0; i < count; i++)
            values[i] = (1 - onward) * start[i] + onward * arriving[i];
    }
}

/* Exact counts take quadratic time. The least of n exponential draws has the mean 1/n, so passing
 * minima down the edges estimates them. Draws follow from names, and so survive edits elsewhere. */
static void estimate_ancestors(const Measuring *m)
{
    size_t count = m->functions->len;
    g_autofree float *least = g_new(float, count *SKETCH_SIZE);
    g_autofree float *before = g_new(float, count *SKETCH_SIZE);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name =
            g_strconcat(function_at(m, i)->file, ":", function_at(m, i)->name, NULL);
        g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA384);
        guint8 bytes[2 * SKETCH_SIZE];
        g_checksum_update(hash, (guchar *)name, -1);
        g_checksum_get_digest(hash, bytes, &(gsize){sizeof bytes});
        for (size_t k = 0; k < SKETCH_SIZE; k++)
            least[i * SKETCH_SIZE + k] =
                -log((bytes[2 * k] * 256 + bytes[2 * k + 1] + 0.5) / 65536);
    }
    for (int step = 0; step < ANCESTOR_STEPS; step++) {
        memcpy(before, least, count * SKETCH_SIZE * sizeof *least);
        for (guint i = 0; i < m->edges->len; i++) {
            const Edge *edge = &g_array_index(m->edges, Edge, i);
            float *to = least + (size_t)edge->to * SKETCH_SIZE;
            for (size_t k = 0; k < SKETCH_SIZE; k++)
                to[k] = MIN(to[k], before[(size_t)edge->from * SKETCH_SIZE + k]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t k = 0; k < SKETCH_SIZE; k++)
            sum += least[i * SKETCH_SIZE + k];
        column(m, CONTEXT_ANCESTORS)[i] = MAX(round((SKETCH_SIZE - 1) / sum), 1);
    }
}

/* Callers are in order, and functions are sorted by file. */
static size_t count_calling_files(const Measuring *m, const GArray *callers)
{
    size_t files = 0;
    for (guint i = 0; i < callers->len; i++)
        files +=
            i == 0 || !g_str_equal(function_at(m, g_array_index(callers, guint32, i))->file,
                                   function_at(m, g_array_index(callers, guint32, i - 1))->file);
    return files;
}

static void average_by_file(const Measuring *m, Context context)
{
    double *values = column(m, context);
    for (size_t first = 0, end = 0; first < m->functions->len; first = end) {
        double sum = 0, listed = 0;
        for (; end < m->functions->len &&
               g_str_equal(function_at(m, end)->file, function_at(m, first)->file);
             end++) {
            sum += values[end];
            listed += function_at(m, end)->listed;
        }
        for (size_t i = first; i < end; i++)
            values[i] = sum / MAX(listed, 1);
    }
}

/* Each function's own part, which walks and means then spread. */
static void set_own_values(const Measuring *m, const CallGraph *graph, const int *harness_depths)
{
    double listed = 0, harnesses = 0;
    for (size_t i = 0; i < graph->size; i++) {
        listed += function_at(m, i)->listed;
        harnesses += harness_depths && harness_depths[i] == 0 && !function_at(m, i)->is_global;
    }
    for (size_t i = 0; i < graph->size; i++) {
        const Function *function = function_at(m, i);
        if (harness_depths && harness_depths[i] == 0 && !function->is_global)
            column(m, CONTEXT_HARNESS_FLOW)[i] = 100 * listed / harnesses;
        if (!function->listed)
            continue;
        unsigned topics = vocabulary_topics(function->name),
                 path_topics = vocabulary_topics(function->file);
        column(m, CONTEXT_READERS_BELOW)[i] = column(m, CONTEXT_FILE_READERS)[i] =
            !!(topics & TOPIC_READ);
        column(m, CONTEXT_READER_FLOW)[i] = topics & TOPIC_READ ? 10 : 0;
        column(m, CONTEXT_WRITER_FLOW)[i] = topics & TOPIC_WRITE ? 10 : 0;
        column(m, CONTEXT_CODE_FLOW)[i] = function->counts[COUNT_LOC];
        column(m, CONTEXT_STRINGS_BELOW)[i] = log1p(function->counts[COUNT_STRINGS]);
        column(m, CONTEXT_FILE_ORDERINGS)[i] = log1p(function->counts[COUNT_ORDERINGS]);
        column(m, CONTEXT_FILE_CALLING_FILES)[i] = count_calling_files(m, graph->callers[i]);
        column(m, CONTEXT_WRITER_PATH)[i] = !!(path_topics & TOPIC_WRITE);
        column(m, CONTEXT_PLATFORM_PATH)[i] = !!(path_topics & TOPIC_PLATFORM);
    }
}

double *context_measure(const GPtrArray *functions, const CallGraph *graph,
                        const int *harness_depths)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    Measuring m = {functions, edges, g_new0(double, (size_t)N_CONTEXTS * functions->len)};
    list_edges(&m, graph);
    estimate_ancestors(&m);
    set_own_values(&m, graph, harness_depths);
    for (Context context = CONTEXT_HARNESS_FLOW; context <= CONTEXT_STRINGS_BELOW; context++)
        walk(&m, context, context < CONTEXT_READERS_BELOW);
    for (Context context = CONTEXT_FILE_ORDERINGS; context <= CONTEXT_FILE_CALLING_FILES; context++)
        average_by_file(&m, context);

    g_autoptr(GPtrArray) links = links_find(functions, graph);
    neighbours_mark_cycles(links, column(&m, CONTEXT_RECURSIVE));
    neighbours_average_callees(functions, links, COUNT_POINTER_STEPS,
                               column(&m, CONTEXT_CALLEE_POINTER_STEPS));
    neighbours_average_callers(functions, links, COUNT_STRINGS, column(&m, CONTEXT_CALLER_STRINGS));
    neighbours_average_folders(functions, column(&m, CONTEXT_READER_FLOW),
                               column(&m, CONTEXT_FOLDER_READER_FLOW));

    double *harness_flow = column(&m, CONTEXT_HARNESS_FLOW);
    for (size_t i = 0; i < functions->len; i++)
        harness_flow[i] = harness_depths ? log1p(harness_flow[i]) : NAN;
    for (size_t i = 0; i < (size_t)N_CONTEXTS * functions->len; i++)
        m.values[i] = round(m.values[i] * 100) / 100;
    return m.values;
}
