#include "fuzz/fleet/figures.h"

#include "stats/summary.h"

/* Keeps a share finite when no time was spent. */
#define LEAST_TOTAL_S 1e-9
#define LEAST_SAVED_SHARE 0.05

guint32 *fleet_busiest_targets(const json_t *result)
{
    const json_t *targets = json_at(result, "targets");
    size_t count = json_array_size(targets);

    g_autofree double *cpu_s = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        cpu_s[i] = json_number_at(json_array_get(targets, i), "cpu_s");
    return doubles_ranking(cpu_s, count);
}

double fleet_cpu_share(const json_t *result, const json_t *target)
{
    double total_s = json_number_at(result, "cpu_s");
    return json_number_at(target, "cpu_s") / MAX(total_s, LEAST_TOTAL_S);
}

size_t fleet_reached_changes(const json_t *result)
{
    const json_t *changes = json_at(result, "changes");
    size_t reached = 0;

    for (size_t i = 0; i < json_array_size(changes); i++)
        if (json_array_size(json_at(json_array_get(changes, i), "reached_by")) > 0)
            reached++;
    return reached;
}

double fleet_saved_s(const Fleet *fleet, const json_t *result)
{
    if (fleet->sharing.worth_s == 0)
        return 0;
    if (json_is_true(json_at(result, "interrupted")) ||
        json_is_true(json_at(result, "others_go_on")))
        return 0;

    double left_s = fleet->budget_s - json_number_at(result, "cpu_s");
    return left_s < LEAST_SAVED_SHARE * fleet->budget_s ? 0 : left_s;
}
