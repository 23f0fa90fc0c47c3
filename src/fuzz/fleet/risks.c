#include "fuzz/fleet/risks.h"

#include "fuzz/fleet/reach.h"

#include <math.h>

#define UNREACHED_LISTED 25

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

    for (guint i = 0; i < result->targets->len; i++) {
        TargetResult *target = result->targets->pdata[i];
        g_autofree char *folder = fleet_target_folder(fleet, target->name);
        g_autoptr(CoverageMap) functions = reach_load(folder);
        if (!functions)
            continue;

        count_functions(target, functions);

        if (predictions && reach_join(predictions->all.index, functions, reach) > 0)
            result->matches_predictions = true;
    }

    if (!result->matches_predictions || !predictions)
        return;

    g_autoptr(GArray) rows =
        reach_riskiest_missed(&predictions->all, reach, false, UNREACHED_LISTED);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(result->unreached,
                        listed_function_of_row(&predictions->all, g_array_index(rows, guint32, i)));
}
