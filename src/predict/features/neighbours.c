#include "predict/features/neighbours.h"

#include "base/text.h"

#include <math.h>

typedef struct {
    guint32 index;    /* in the order of first visits, from 1 */
    guint32 low_link; /* the least index on the stack that it is known to reach */
    guint32 next_edge;
    bool is_on_stack;
} Visit;

/* Tarjan's strongly connected components (1972). Call chains can be deeper than our own stack, so
 * the path is kept in an array. */
typedef struct {
    const GPtrArray *links;
    Visit *visits;
    guint32 visited;
    GArray *path, *stack;
    double *is_in_cycle;
} Search;

static guint32 last_of(const GArray *nodes)
{
    return g_array_index(nodes, guint32, nodes->len - 1);
}

static void enter(Search *search, guint32 node)
{
    search->visited++;
    guint32 index = search->visited;
    search->visits[node] = (Visit){.index = index, .low_link = index, .is_on_stack = true};

    g_array_append_val(search->path, node);
    g_array_append_val(search->stack, node);
}

static void pop_component(Search *search, guint32 root)
{
    bool is_cycle = last_of(search->stack) != root;
    guint32 node;

    do {
        node = last_of(search->stack);
        g_array_set_size(search->stack, search->stack->len - 1);
        search->visits[node].is_on_stack = false;
        if (is_cycle)
            search->is_in_cycle[node] = 1;
    } while (node != root);
}

static void leave(Search *search, guint32 node)
{
    const Visit *visit = &search->visits[node];
    g_array_set_size(search->path, search->path->len - 1);

    if (visit->low_link == visit->index) {
        pop_component(search, node);
        return;
    }

    Visit *parent = &search->visits[last_of(search->path)];
    parent->low_link = MIN(parent->low_link, visit->low_link);
}

static void step(Search *search)
{
    guint32 node = last_of(search->path);
    Visit *visit = &search->visits[node];
    const GArray *targets = search->links->pdata[node];
    if (visit->next_edge == targets->len) {
        leave(search, node);
        return;
    }

    guint32 target = g_array_index(targets, guint32, visit->next_edge);
    visit->next_edge++;

    if (target == node)
        search->is_in_cycle[node] = 1;
    else if (!search->visits[target].index)
        enter(search, target);
    else if (search->visits[target].is_on_stack)
        visit->low_link = MIN(visit->low_link, search->visits[target].index);
}

void neighbours_mark_cycles(const GPtrArray *links, double *is_in_cycle)
{
    g_autofree Visit *visits = g_new0(Visit, links->len);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(guint32));
    Search search = {
        .links = links,
        .visits = visits,
        .path = path,
        .stack = stack,
        .is_in_cycle = is_in_cycle,
    };

    for (guint32 start = 0; start < links->len; start++) {
        if (!visits[start].index)
            enter(&search, start);
        while (path->len)
            step(&search);
    }
}

static const Function *function_at(const GPtrArray *functions, size_t index)
{
    return functions->pdata[index];
}

void neighbours_average_callees(const GPtrArray *functions, const GPtrArray *links, Count count,
                                double *means)
{
    for (guint caller = 0; caller < links->len; caller++) {
        const GArray *callees = links->pdata[caller];

        for (guint i = 0; i < callees->len; i++) {
            const Function *callee = function_at(functions, g_array_index(callees, guint32, i));
            means[caller] += log1p(callee->counts[count]) / callees->len;
        }
    }
}

void neighbours_average_callers(const GPtrArray *functions, const GPtrArray *links, Count count,
                                double *means)
{
    g_autofree guint32 *callers = g_new0(guint32, links->len);

    for (guint from = 0; from < links->len; from++) {
        const Function *caller = function_at(functions, from);
        if (!caller->listed)
            continue;

        const GArray *callees = links->pdata[from];
        for (guint i = 0; i < callees->len; i++) {
            guint32 callee = g_array_index(callees, guint32, i);
            means[callee] += log1p(caller->counts[count]);
            callers[callee]++;
        }
    }

    for (guint i = 0; i < links->len; i++)
        means[i] /= MAX(callers[i], 1);
}

void neighbours_average_folders(const GPtrArray *functions, const double *values, double *means)
{
    g_autoptr(GHashTable) folder_numbers = string_map_new(NULL);
    g_autofree guint32 *folder_of = g_new(guint32, functions->len);
    g_autofree double *sums = g_new0(double, functions->len);
    g_autofree guint32 *sizes = g_new0(guint32, functions->len);

    for (guint i = 0; i < functions->len; i++) {
        g_autofree char *folder = g_path_get_dirname(function_at(functions, i)->file);
        folder_of[i] = string_number(folder_numbers, folder);
        if (function_at(functions, i)->listed) {
            sums[folder_of[i]] += log1p(values[i]);
            sizes[folder_of[i]]++;
        }
    }

    for (guint i = 0; i < functions->len; i++)
        means[i] = sums[folder_of[i]] / MAX(sizes[folder_of[i]], 1);
}
