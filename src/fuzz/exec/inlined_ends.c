#include "fuzz/exec/inlined_ends.h"

#include "fuzz/binary/addresses.h"
#include "fuzz/binary/calls.h"

typedef struct {
    guint32 file, first_line;
    guint32 last_line; /* 0 unless the function returns there */
} Ends;

static const LineRow *row_at(const GArray *rows, size_t index)
{
    return &g_array_index(rows, LineRow, index);
}

static guint64 end_of_row(const GArray *rows, size_t index, guint64 end)
{
    size_t next = addresses_find(rows, row_at(rows, index)->address + 1);
    return next < rows->len ? MIN(row_at(rows, next)->address, end) : end;
}

/* Of the function whose own code lies between these addresses. NULL when that is not known. */
static Ends *find_ends(const GArray *rows, DebugInfo *info, guint64 start, guint64 end)
{
    size_t first = addresses_find(rows, start);
    size_t after = addresses_find(rows, end);
    if (first == after || row_at(rows, first)->address != start)
        return NULL;

    Ends ends = {.file = row_at(rows, first)->file, .first_line = row_at(rows, first)->line};
    guint32 highest = 0;
    guint64 inlined_until = 0;

    for (size_t i = first; i < after; i++) {
        const LineRow *row = row_at(rows, i);
        for (size_t j = i; j < after && row_at(rows, j)->address == row->address; j++)
            inlined_until = MAX(inlined_until, row_at(rows, j)->call_end);

        if (i == first && inlined_until)
            return NULL;
        if (row->address < inlined_until || row->file != ends.file || row->line < highest)
            continue;

        highest = row->line;
        if (calls_may_return(info, row->address, end_of_row(rows, i, end)))
            ends.last_line = highest;
    }

    if (ends.last_line != highest)
        ends.last_line = 0;
    return g_memdup2(&ends, sizeof ends);
}

static const Instance *instance_at(const Sites *sites, size_t index)
{
    return &g_array_index(sites->instances, Instance,
                          g_array_index(sites->sites, Site, index).instance);
}

/* A function's Probe -> its Ends. */
static GHashTable *find_all_ends(const GArray *rows, DebugInfo *info, const Sites *sites,
                                 const bool *matters)
{
    GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) symbols = symbols_of_functions(info);

    for (guint i = 0; i < sites->sites->len; i++) {
        guint64 start = g_array_index(sites->sites, Site, i).address;
        size_t next = addresses_find(symbols, start + 1);
        size_t row = addresses_find(rows, start);
        if (instance_at(sites, i)->is_inlined || next == symbols->len || row == rows->len ||
            !matters[row_at(rows, row)->file])
            continue;

        Ends *ends = find_ends(rows, info, start, g_array_index(symbols, Symbol, next).address);
        if (ends)
            g_hash_table_insert(all, instance_at(sites, i)->function, ends);
    }
    return all;
}

void inlined_ends_add(GArray *rows, DebugInfo *info, const Sites *sites, const bool *matters)
{
    g_autoptr(GHashTable) all = find_all_ends(rows, info, sites, matters);

    for (guint i = 0; i < sites->sites->len; i++) {
        const Instance *instance = instance_at(sites, i);
        const Ends *ends =
            instance->is_inlined ? g_hash_table_lookup(all, instance->function) : NULL;
        if (!ends)
            continue;

        LineRow row = {.address = g_array_index(sites->sites, Site, i).address,
                       .file = ends->file,
                       .line = ends->first_line};
        g_array_append_val(rows, row);
        row.line = ends->last_line;
        if (row.line)
            g_array_append_val(rows, row);
    }
}
