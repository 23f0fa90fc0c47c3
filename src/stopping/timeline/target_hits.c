#include "stopping/timeline/target_hits.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "stopping/timeline/settings.h"

/* Keeps a count within a size_t. */
#define MAX_HITS 1e18

enum {
    END,
    INPUTS,
    FILE_NAME,
    LINE,
    BLOCK,
    HITS,
    N_COLUMNS
};

/* A killed run can leave half a row. */
static bool is_cut_off(const TableReader *table, const int *columns)
{
    return table_width(table) < table_header(table)->len || !*table_text(table, columns[HITS]);
}

static bool read_row(Trial *trial, const TableReader *table, const int *columns, double *last_end_s,
                     GError **error)
{
    double end_s, inputs, hits;
    if (!table_amount(table, columns[END], &end_s, error))
        return false;
    if (!table_amount(table, columns[INPUTS], &inputs, error))
        return false;
    if (!table_amount(table, columns[HITS], &hits, error))
        return false;

    /* An interval has a row for each target, and each repeats its inputs. */
    if (end_s != *last_end_s)
        trial->inputs += inputs;
    *last_end_s = end_s;

    g_autofree char *name =
        g_strjoin(":", table_text(table, columns[FILE_NAME]), table_text(table, columns[LINE]),
                  table_text(table, columns[BLOCK]), NULL);
    tally_add(trial->target_hits, name, (size_t)MIN(hits, MAX_HITS));
    return true;
}

bool target_hits_load(Trial *trial, const char *folder, GError **error)
{
    g_autofree char *path = folder_find(folder, SCHEDULE_FILE);
    if (!path)
        return true;

    g_autoptr(TableReader) table = table_open(path, "hits", error);
    if (!table)
        return false;

    int columns[N_COLUMNS];
    if (!table_require(table, "end_s inputs file line block hits", columns, error))
        return false;

    trial->target_hits = string_map_new(NULL);
    table_allow_ragged(table);

    double last_end_s = -1;
    while (table_next(table, error)) {
        if (is_cut_off(table, columns))
            continue;
        if (!read_row(trial, table, columns, &last_end_s, error))
            return false;
    }
    return !table_failed(table);
}
