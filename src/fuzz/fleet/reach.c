#include "fuzz/fleet/reach.h"

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/record.h"

/* So many builds in a row without a turn make what it once reached too old to go by. */
#define MAX_BUILDS_BACK 20

static CoverageMap *load_functions(const char *folder)
{
    if (!settings_exist(folder))
        return NULL;

    g_autoptr(Record) record = record_load_plain(folder, NULL);
    if (!record || !record->trial->samples->len || !record->functions->probes->len)
        return NULL;
    return g_steal_pointer(&record->functions);
}

CoverageMap *reach_load(const char *campaign)
{
    CoverageMap *functions = load_functions(campaign);
    size_t last = functions ? 0 : folder_last_archive(campaign);

    for (size_t back = 0; !functions && back < MIN(last, MAX_BUILDS_BACK); back++) {
        g_autofree char *archive = folder_archive_path(campaign, last - back);
        functions = load_functions(archive);
    }
    return functions;
}

Reach *reach_of_each_change(const CoverageMap *functions, const GArray *changes)
{
    g_autoptr(FunctionIndex) index = function_index_new();
    for (guint i = 0; i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        function_index_add(index, change->file, change->name, change->first_line);
    }

    Reach *reach = g_new0(Reach, changes->len + 1);
    reach_join(index, functions, reach);
    return reach;
}

ChangeReach reach_of_changes(const char *campaign, const GArray *changes)
{
    if (!changes)
        return CHANGE_NONE;

    g_autoptr(CoverageMap) functions = reach_load(campaign);
    if (!functions)
        return CHANGE_UNKNOWN;

    g_autofree Reach *reach = reach_of_each_change(functions, changes);
    for (guint i = 0; i < changes->len; i++)
        if (reach[i] == REACH_RUN)
            return CHANGE_REACHED;
    return CHANGE_MISSED;
}
