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

Reach *reach_of_spots(const CoverageMap *functions, const Focus *focus, bool takes_all)
{
    g_autoptr(FunctionIndex) index = function_index_new();
    g_autofree size_t *rows = g_new0(size_t, focus->spots->len + 1);
    g_autoptr(GHashTable) numbers = string_map_new(NULL);

    for (guint i = 0; i < focus->spots->len; i++) {
        const Spot *spot = focus_spot(focus, i);
        g_autofree char *key = g_strconcat(spot->file, "\n", spot->function, NULL);
        guint known = g_hash_table_size(numbers);

        rows[i] = string_number(numbers, key);
        if (rows[i] == known)
            function_index_add(index, spot->file, spot->function, spot->function_first);
    }

    g_autofree Reach *by_row = g_new0(Reach, focus->spots->len + 1);
    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *probe = functions->probes->pdata[i];
        if (takes_all || !*probe->file)
            reach_raise(index, probe->file, probe->function, probe->line, probe->inputs > 0,
                        by_row);
    }

    Reach *reach = g_new0(Reach, focus->spots->len + 1);
    for (guint i = 0; i < focus->spots->len; i++)
        reach[i] = by_row[rows[i]];
    return reach;
}
