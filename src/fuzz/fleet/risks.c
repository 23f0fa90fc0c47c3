#include "fuzz/fleet/risks.h"

#include "base/text.h"
#include "fuzz/fleet/reach.h"

#include <math.h>

#define UNREACHED_LISTED 25

static void list_changes(GPtrArray *list, const GArray *changes, const Predictions *predictions)
{
    for (guint i = 0; i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        ListedFunction *function = listed_function_new();
        text_set(&function->function, change->name);
        text_set(&function->file, change->file);
        g_ptr_array_add(list, function);
        if (!predictions)
            continue;

        gssize row = function_index_find(predictions->all.index, change->file, change->name,
                                         change->first_line);
        if (row >= 0)
            function->risk = g_array_index(predictions->all.rows, Prediction, row).probability;
    }
}

static void mark_changes(GPtrArray *list, const GArray *changes, const CoverageMap *functions,
                         const char *name)
{
    g_autofree Reach *reach = reach_of_each_change(functions, changes);

    for (guint i = 0; i < changes->len; i++) {
        ListedFunction *function = list->pdata[i];
        if (reach[i] == REACH_RUN)
            strings_add(function->reached_by, name);
    }
}

static int unreached_and_riskiest_first(const void *left, const void *right)
{
    const ListedFunction *one = *(ListedFunction *const *)left;
    const ListedFunction *other = *(ListedFunction *const *)right;
    int by_reach = (one->reached_by->len > 0) - (other->reached_by->len > 0);
    double lead = fmax(one->risk, 0) - fmax(other->risk, 0);

    return by_reach ? by_reach : (lead < 0) - (lead > 0);
}

static void count_functions(TargetResult *target, const CoverageMap *functions)
{
    target->functions = functions->probes->len;
    target->functions_covered = 0;
    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *probe = functions->probes->pdata[i];
        if (probe->inputs > 0)
            target->functions_covered++;
    }

    if (isnan(target->figures.edges) && functions->edges > 0)
        target->figures.edges = functions->edges;
}

/* The functions of only one target are in memory at a time. */
void risks_add(FleetResult *result, const Fleet *fleet, const Predictions *predictions)
{
    g_autofree Reach *reach = g_new0(Reach, predictions ? predictions->all.rows->len + 1 : 1);
    if (fleet->changes)
        list_changes(result->changes, fleet->changes, predictions);

    for (guint i = 0; i < result->targets->len; i++) {
        TargetResult *target = result->targets->pdata[i];
        g_autofree char *folder = fleet_target_folder(fleet, target->name);
        g_autoptr(CoverageMap) functions = reach_load(folder);
        if (!functions)
            continue;

        count_functions(target, functions);
        if (fleet->changes)
            mark_changes(result->changes, fleet->changes, functions, target->name);
        if (predictions && reach_join(predictions->all.index, functions, reach) > 0)
            result->matches_predictions = true;
    }

    g_ptr_array_sort(result->changes, unreached_and_riskiest_first);
    if (!result->matches_predictions || !predictions)
        return;

    g_autoptr(GArray) rows =
        reach_riskiest_missed(&predictions->all, reach, false, UNREACHED_LISTED);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(result->unreached,
                        listed_function_of_row(&predictions->all, g_array_index(rows, guint32, i)));
}
