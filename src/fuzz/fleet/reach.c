#include "fuzz/fleet/reach.h"

#include "fuzz/campaign/record.h"

CoverageMap *reach_load(const char *campaign)
{
    if (!settings_exist(campaign))
        return NULL;

    g_autoptr(Ledger) ledger = ledger_load(campaign, NULL);
    if (!ledger)
        return NULL;

    g_autoptr(Record) record = record_load(campaign, PLAIN_RECORD, ledger, NULL);
    if (!record || !record->trial->samples->len || !record->functions->probes->len)
        return NULL;
    return g_steal_pointer(&record->functions);
}

size_t reach_mark(const CoverageMap *functions, const FunctionIndex *index, bool *is_reached)
{
    size_t count = 0;

    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *probe = functions->probes->pdata[i];
        if (!probe->inputs)
            continue;

        gssize row = function_index_find(index, probe->file, probe->function, probe->line);
        if (row < 0)
            continue;

        is_reached[row] = true;
        count++;
    }
    return count;
}

FunctionIndex *reach_index_of_changes(const GArray *changes)
{
    FunctionIndex *index = function_index_new();

    for (guint i = 0; i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        function_index_add(index, change->file, change->name, change->first_line);
    }
    return index;
}

const char *reach_of_changes(const char *campaign, const GArray *changes)
{
    g_autoptr(CoverageMap) functions = reach_load(campaign);
    if (!functions)
        return "unknown";

    g_autoptr(FunctionIndex) index = reach_index_of_changes(changes);
    g_autofree bool *is_reached = g_new0(bool, changes->len + 1);
    size_t reached = reach_mark(functions, index, is_reached);
    return reached > 0 ? "yes" : "no";
}
