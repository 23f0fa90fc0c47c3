#include "fuzz/steer/approach.h"

#include "fuzz/binary/addresses.h"
#include "fuzz/binary/calls.h"

#define LINES_ABOVE 100
#define LINES_ABOVE_A_CALL 20
#define MAX_CALL_DEPTH 4
#define MAX_ORIGINS 40
#define MAX_NEIGHBOURS 40

struct Approaches {
    const LineTable *table;
    GArray *symbols, *calls;
    GArray *entries; /* LineRow: the first of each function */
};

/* A row that leads to the line, through so many calls. */
typedef struct {
    guint32 row, depth;
} Origin;

typedef struct {
    const Approaches *approaches;
    GArray *origins, *steps;
    GHashTable *entered; /* the set of the functions whose calls are origins, by their first row */
} Search;

/* The rows of one function as the linker sees it, with all that is inlined into it. */
typedef struct {
    guint64 address;
    size_t first, end;
} Body;

static guint64 symbol_address(const Approaches *approaches, size_t index)
{
    const GArray *symbols = approaches->symbols;
    return index < symbols->len ? g_array_index(symbols, Symbol, index).address : G_MAXUINT64;
}

static Body body_at(const Approaches *approaches, guint64 address)
{
    size_t next = addresses_find(approaches->symbols, address + 1);
    guint64 start = next ? symbol_address(approaches, next - 1) : address;

    return (Body){.address = start,
                  .first = addresses_find(approaches->table->rows, start),
                  .end = addresses_find(approaches->table->rows, symbol_address(approaches, next))};
}

Approaches *approaches_new(DebugInfo *info, const LineTable *table)
{
    Approaches *approaches = g_new(Approaches, 1);
    *approaches = (Approaches){.table = table,
                               .symbols = symbols_of_functions(info),
                               .entries = g_array_new(false, false, sizeof(LineRow))};
    approaches->calls = calls_find(info, approaches->symbols);

    for (guint i = 0; i < approaches->symbols->len; i++) {
        Body body = body_at(approaches, symbol_address(approaches, i));
        if (body.first < body.end)
            g_array_append_vals(approaches->entries, line_table_row(table, body.first), 1);
    }
    return approaches;
}

void approaches_free(Approaches *approaches)
{
    if (!approaches)
        return;

    g_array_unref(approaches->symbols);
    g_array_unref(approaches->calls);
    g_array_unref(approaches->entries);
    g_free(approaches);
}

static void add_step(const Search *search, guint64 address, guint32 distance)
{
    Step step = {.address = address, .distance = distance};
    g_array_append_val(search->steps, step);
}

static void add_origin(const Search *search, size_t row, guint32 depth)
{
    const LineTable *table = search->approaches->table;
    const LineRow *added = line_table_row(table, row);
    Body body = body_at(search->approaches, added->address);

    for (guint i = 0; i < search->origins->len; i++) {
        guint32 known = g_array_index(search->origins, Origin, i).row;
        if (known >= body.first && known < body.end &&
            line_table_row(table, known)->line == added->line &&
            line_table_row(table, known)->file == added->file)
            return;
    }

    Origin origin = {.row = row, .depth = depth};
    if (search->origins->len < MAX_ORIGINS && depth <= MAX_CALL_DEPTH)
        g_array_append_val(search->origins, origin);
}

static void add_callers(const Search *search, Body callee, guint32 depth)
{
    const GArray *calls = search->approaches->calls;

    for (size_t i = addresses_find(calls, callee.address); i < calls->len; i++) {
        const CallSite *call = &g_array_index(calls, CallSite, i);
        if (call->callee != callee.address)
            break;

        size_t after = addresses_find(search->approaches->table->rows, call->address + 1);
        if (after > body_at(search->approaches, call->address).first)
            add_origin(search, after - 1, depth);
    }
}

static void go_back_from(const Search *search, Origin origin)
{
    const LineTable *table = search->approaches->table;
    const LineRow *from = line_table_row(table, origin.row);
    Body body = body_at(search->approaches, from->address);
    guint32 base = origin.depth * DISTANCE_OF_A_CALL;
    guint32 most = origin.depth ? LINES_ABOVE_A_CALL : LINES_ABOVE;

    for (size_t i = body.first; i < body.end; i++) {
        const LineRow *row = line_table_row(table, i);
        bool is_above =
            row->file == from->file && row->line <= from->line && from->line - row->line <= most;

        if (is_above && base + from->line - row->line > 0)
            add_step(search, row->address, base + from->line - row->line);
        if (row->address <= from->address && from->address < row->call_end)
            add_origin(search, i, origin.depth + 1);
    }

    if (g_hash_table_add(search->entered, GSIZE_TO_POINTER(body.first))) {
        add_step(search, body.address, base + LINES_ABOVE + 1);
        add_callers(search, body, origin.depth + 1);
    }
}

static int nearer_first(const void *left, const void *right)
{
    guint32 one = ((const Step *)left)->distance;
    guint32 other = ((const Step *)right)->distance;
    return (one > other) - (one < other);
}

/* A function that only pointers lead to has no calls to go back to. */
static void add_neighbours(const Search *search, const LineRow *row)
{
    g_autoptr(GArray) near = g_array_new(false, false, sizeof(Step));
    const GArray *entries = search->approaches->entries;

    for (guint i = 0; i < entries->len; i++) {
        const LineRow *entry = &g_array_index(entries, LineRow, i);
        Step step = {.address = entry->address,
                     .distance = (MAX_CALL_DEPTH + 1) * DISTANCE_OF_A_CALL +
                                 MAX(entry->line, row->line) - MIN(entry->line, row->line)};
        if (entry->file == row->file)
            g_array_append_val(near, step);
    }

    g_array_sort(near, nearer_first);
    g_array_append_vals(search->steps, near->data, MIN(near->len, MAX_NEIGHBOURS));
}

GArray *approach_to(const Approaches *approaches, const PlacedLine *line)
{
    g_autoptr(GArray) origins = g_array_new(false, false, sizeof(Origin));
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    Search search = {.approaches = approaches,
                     .origins = origins,
                     .steps = g_array_new(false, false, sizeof(Step)),
                     .entered = entered};

    for (guint i = 0; i < line->rows->len; i++)
        add_origin(&search, g_array_index(line->rows, guint32, i), 0);
    for (guint i = 0; i < origins->len; i++)
        go_back_from(&search, g_array_index(origins, Origin, i));

    add_neighbours(&search,
                   line_table_row(approaches->table, g_array_index(line->rows, guint32, 0)));
    return search.steps;
}
