#include "fuzz/fleet/tables.h"

#include "base/table.h"

#define TIME_DECIMALS 3

static void put_target(GString *out, const TargetResult *target)
{
    const TargetFigures *figures = &target->figures;

    table_put_text(out, target->name);
    table_put_rounded(out, figures->cpu_s, TIME_DECIMALS);
    table_put_number(out, figures->inputs);
    table_put_number(out, figures->edges);
    table_put_number(out, target->functions_covered);
    table_put_number(out, target->bugs);
    table_put_number(out, (double)target->found.new_bugs);
    table_put_number(out, target->expected_bugs);
    table_put_text(out, target_result_state(target));
    table_put_text(out, target->fuzzer);
    table_put_rounded(out, figures->fuzzer_cpu_s, TIME_DECIMALS);
    table_put_text(out, change_reach_names[figures->reach]);
    table_put_text(out, target->note);
    table_put_rounded(out, figures->check_cpu_s, TIME_DECIMALS);
    table_put_number(out, (double)target->found.timeouts);
    table_put_number(out, (double)target->found.ooms);
    table_end_row(out);
}

GString *fleet_table(const FleetResult *result)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "target cpu_s inputs edges functions_covered bugs new_bugs expected_bugs "
                          "state fuzzer fuzzer_cpu_s reach note check_cpu_s timeouts ooms");

    for (guint i = 0; i < result->targets->len; i++)
        put_target(out, result->targets->pdata[i]);
    return out;
}

GString *fleet_changes_table(const FleetResult *result)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "file function prob_vuln reached_by");

    for (guint i = 0; i < result->changes->len; i++) {
        const ListedFunction *change = result->changes->pdata[i];
        g_autoptr(GString) names = g_string_new(NULL);
        for (guint j = 0; j < change->reached_by->len; j++)
            g_string_append_printf(names, "%s%s", j ? " " : "",
                                   (char *)change->reached_by->pdata[j]);

        table_put_text(out, change->file);
        table_put_text(out, change->function);
        table_put_number(out, change->risk);
        table_put_text(out, names->str);
        table_end_row(out);
    }
    return out;
}
