#include "program/flow_graph.h"

#include "base/text.h"

/* A call that becomes an edge once all parts are read. */
typedef struct {
    guint32 from; /* a block */
    CallKind kind;
    const char *symbol; /* as symbol_key gives it, or a type */
} Call;

/* The tallies hold a block's number plus 1, so that 0 means that there is none. */
typedef struct {
    FlowGraph *graph;
    GHashTable *entry_by_symbol; /* a tally of functions' entry blocks */
    GHashTable *entry_by_place;  /* the same, by file and name */
    GHashTable *address_taken;   /* symbol -> type */
    GArray *calls;
} Linker;

/* Reads one part. Past its end, or at a bad index, it gives 0 and notes the damage. */
typedef struct {
    const char **strings;
    size_t n_strings;
    const guint32 *numbers;
    size_t n_numbers;
    size_t position; /* in `numbers` */
    size_t part_number;
    GHashTable *local_symbols;
    bool is_damaged;
} PartReader;

static guint32 next_below(PartReader *reader, size_t bound)
{
    if (reader->position >= reader->n_numbers || reader->numbers[reader->position] >= bound)
        reader->is_damaged = true;
    if (reader->is_damaged)
        return 0;

    return reader->numbers[reader->position++];
}

static guint32 next_number(PartReader *reader)
{
    return next_below(reader, G_MAXUINT32);
}

/* No list can be as long as the part that holds it. */
static guint32 next_length(PartReader *reader)
{
    return next_below(reader, reader->n_numbers);
}

static const char *next_string(PartReader *reader)
{
    guint32 index = next_below(reader, reader->n_strings);
    return reader->is_damaged ? "" : reader->strings[index];
}

/* A copy that lives as long as the graph. */
static const char *intern(FlowGraph *graph, const char *text)
{
    return g_string_chunk_insert_const(graph->strings, text);
}

static const char *intern_as_utf8(FlowGraph *graph, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return intern(graph, valid);
}

/* A static function's symbol means something only in its own part, so its key names the part. */
static const char *symbol_key(const Linker *linker, const PartReader *reader, const char *symbol)
{
    if (!g_hash_table_contains(reader->local_symbols, symbol))
        return intern(linker->graph, symbol);

    g_autofree char *key = g_strdup_printf("%zu %s", reader->part_number, symbol);
    return intern(linker->graph, key);
}

/* A block that is not kept must be read all the same, to get past it. */
static void read_block(const Linker *linker, PartReader *reader, const FlowFunction *function,
                       bool is_kept)
{
    FlowGraph *graph = linker->graph;
    guint32 block_number = graph->blocks->len;
    FlowBlock block = {.function = graph->functions->len, .first_line = graph->lines->len};

    guint32 n_successors = next_length(reader);
    for (guint32 i = 0; i < n_successors; i++) {
        guint32 successor = next_below(reader, function->blocks);
        FlowEdge edge = {.from = block_number, .to = function->first_block + successor};
        if (is_kept)
            g_array_append_val(graph->edges, edge);
    }

    block.n_lines = next_length(reader);
    for (guint32 i = 0; i < block.n_lines; i++) {
        guint32 line = next_number(reader);
        if (is_kept)
            g_array_append_val(graph->lines, line);
    }

    guint32 n_calls = next_length(reader);
    for (guint32 i = 0; i < n_calls; i++) {
        guint32 code = next_below(reader, reader->n_strings * N_CALL_KINDS);
        Call call = {
            .from = block_number,
            .kind = code % N_CALL_KINDS,
            .symbol = reader->strings[code / N_CALL_KINDS],
        };
        if (is_kept)
            g_array_append_val(linker->calls, call);
    }

    if (is_kept)
        g_array_append_val(graph->blocks, block);
}

/* Reads a function's symbol, flags and type, and returns its key. */
static const char *read_symbol(const Linker *linker, PartReader *reader)
{
    const char *symbol = next_string(reader);
    guint32 flags = next_number(reader);
    if (flags & SYMBOL_LOCAL)
        g_hash_table_add(reader->local_symbols, (char *)symbol);

    const char *key = symbol_key(linker, reader, symbol);
    const char *type = intern(linker->graph, next_string(reader));
    if (flags & SYMBOL_ADDRESS_TAKEN)
        g_hash_table_insert(linker->address_taken, (char *)key, (char *)type);
    return key;
}

static void read_function(const Linker *linker, PartReader *reader)
{
    FlowGraph *graph = linker->graph;
    const char *key = read_symbol(linker, reader);

    /* These are statements because C leaves the order of initializers open. */
    FlowFunction function = {.first_block = graph->blocks->len};
    function.file = intern_as_utf8(graph, next_string(reader));
    function.name = intern_as_utf8(graph, next_string(reader));
    function.line = next_number(reader);
    function.blocks = next_length(reader);
    if (function.blocks == 0)
        return;

    /* Many parts can hold a copy of a header's function. The first stands for them all. */
    g_autofree char *place = g_strconcat(function.file, "\n", function.name, NULL);
    size_t entry = tally_get(linker->entry_by_place, place);
    bool is_first_copy = entry == 0;
    if (is_first_copy)
        entry = tally_add(linker->entry_by_place, place, function.first_block + 1);
    g_hash_table_insert(linker->entry_by_symbol, (char *)key, GSIZE_TO_POINTER(entry));

    for (guint32 i = 0; i < function.blocks && !reader->is_damaged; i++)
        read_block(linker, reader, &function, is_first_copy);
    if (is_first_copy)
        g_array_append_val(graph->functions, function);
}

static bool read_part(const Linker *linker, GVariant *part, size_t part_number)
{
    g_autoptr(GVariant) string_table = g_variant_get_child_value(part, 0);
    g_autoptr(GVariant) numbers = g_variant_get_child_value(part, 1);
    g_autoptr(GHashTable) local_symbols = g_hash_table_new(g_str_hash, g_str_equal);

    PartReader reader = {.part_number = part_number, .local_symbols = local_symbols};
    g_autofree const char **strings =
        g_variant_get_bytestring_array(string_table, &reader.n_strings);
    reader.strings = strings;
    reader.numbers = g_variant_get_fixed_array(numbers, &reader.n_numbers, sizeof(guint32));

    guint first_call = linker->calls->len;
    while (reader.position < reader.n_numbers && !reader.is_damaged)
        read_function(linker, &reader);

    /* A call can come before its callee, so only now is it known which symbols are local. */
    for (guint i = first_call; i < linker->calls->len; i++) {
        Call *call = &g_array_index(linker->calls, Call, i);
        call->symbol = symbol_key(linker, &reader, call->symbol);
    }
    return !reader.is_damaged;
}

static void add_call_edge(FlowGraph *graph, guint32 from, guint32 to)
{
    FlowEdge edge = {.from = from, .to = to, .is_call = true};
    g_array_append_val(graph->edges, edge);
}

/* An indirect call may reach any function of its type whose address is taken. Such calls go through
 * one node for each type, which keeps the edges few. Returns a tally of those nodes, by type. */
static GHashTable *add_type_nodes(const Linker *linker)
{
    FlowGraph *graph = linker->graph;
    GHashTable *node_by_type = string_map_new(NULL);
    g_autoptr(GPtrArray) symbols = string_map_keys(linker->address_taken);

    for (guint i = 0; i < symbols->len; i++) {
        size_t entry = tally_get(linker->entry_by_symbol, symbols->pdata[i]);
        if (entry == 0)
            continue;

        const char *type = g_hash_table_lookup(linker->address_taken, symbols->pdata[i]);
        size_t node = tally_get(node_by_type, type);
        if (node == 0) {
            FlowBlock block = {.function = G_MAXUINT32};
            g_array_append_val(graph->blocks, block);
            node = tally_add(node_by_type, type, graph->blocks->len);
        }
        add_call_edge(graph, node - 1, entry - 1);
    }
    return node_by_type;
}

/* A callback gets an edge only when it is handed to a function outside the program, such as qsort.
 * Inside the program, the indirect call that runs it leads there already. */
static void add_call_edges(const Linker *linker)
{
    g_autoptr(GHashTable) node_by_type = add_type_nodes(linker);
    bool last_callee_is_external = false;

    for (guint i = 0; i < linker->calls->len; i++) {
        const Call *call = &g_array_index(linker->calls, Call, i);
        GHashTable *targets = call->kind == CALL_INDIRECT ? node_by_type : linker->entry_by_symbol;
        size_t target = tally_get(targets, call->symbol);

        if (call->kind != CALL_CALLBACK)
            last_callee_is_external = call->kind == CALL_DIRECT && target == 0;
        else if (!last_callee_is_external)
            continue;

        if (target != 0)
            add_call_edge(linker->graph, call->from, target - 1);
    }
}

FlowGraph *flow_graph_new(void)
{
    FlowGraph *graph = g_new(FlowGraph, 1);
    *graph = (FlowGraph){
        .functions = g_array_new(false, false, sizeof(FlowFunction)),
        .blocks = g_array_new(false, false, sizeof(FlowBlock)),
        /* Allocated at once, since flow_lines takes an address in it even when it is empty. */
        .lines = g_array_sized_new(false, false, sizeof(guint32), 1),
        .edges = g_array_new(false, false, sizeof(FlowEdge)),
        .strings = g_string_chunk_new(65536),
    };
    return graph;
}

FlowGraph *flow_graph_link(const GPtrArray *parts)
{
    g_autoptr(FlowGraph) graph = flow_graph_new();
    g_autoptr(GHashTable) entry_by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) entry_by_place = string_map_new(NULL);
    g_autoptr(GHashTable) address_taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Call));
    Linker linker = {
        .graph = graph,
        .entry_by_symbol = entry_by_symbol,
        .entry_by_place = entry_by_place,
        .address_taken = address_taken,
        .calls = calls,
    };

    for (guint i = 0; i < parts->len; i++)
        if (!read_part(&linker, parts->pdata[i], i))
            return NULL;

    add_call_edges(&linker);
    return g_steal_pointer(&graph);
}

void flow_graph_free(FlowGraph *graph)
{
    if (!graph)
        return;

    g_array_unref(graph->functions);
    g_array_unref(graph->blocks);
    g_array_unref(graph->lines);
    g_array_unref(graph->edges);
    g_string_chunk_free(graph->strings);
    g_free(graph);
}
