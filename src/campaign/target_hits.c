#include "campaign/target_hits.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "campaign/settings.h"

enum {
    END,
    INPUTS,
    FILE_NAME,
    LINE,
    BLOCK,
    HITS,
    N_COLUMNS
};

bool target_hits_load(Trial *trial, const char *folder, GError **error)
{
    g_autofree char *path = folder_find(folder, SCHEDULE_FILE);
    if (!path)
        return true;
    g_autoptr(TableReader) table = table_open(path, "hits", error);
    int columns[N_COLUMNS];
    if (!table || !table_require(table, "end_s inputs file line block hits", columns, error))
        return false;
    trial->target_hits = string_map_new(NULL);
    table_allow_ragged(table);
    for (double last_end_s = -1, end_s, inputs, hits; table_next(table, error);) {
        /* A killed run can leave half a row. */
        if (table_width(table) < table_header(table)->len || !*table_text(table, columns[HITS]))
            continue;
        if (!table_amount(table, columns[END], &end_s, error) ||
            !table_amount(table, columns[INPUTS], &inputs, error) ||
            !table_amount(table, columns[HITS], &hits, error))
            return false;
        trial->inputs += end_s != last_end_s ? inputs : 0;
        last_end_s = end_s;
        g_autofree char *name =
            g_strjoin(":", table_text(table, columns[FILE_NAME]), table_text(table, columns[LINE]),
                      table_text(table, columns[BLOCK]), NULL);
        tally_add(trial->target_hits, name, (size_t)MIN(hits, 1e18));
    }
    return !table_failed(table);
}
