#include "program/flow_graph.h"

#include "base/text.h"

typedef struct {
    guint32 from;
    CallKind kind;
    const char *symbol; /* as symbol_key gives it, or a type */
} Call;

typedef struct {
    FlowGraph *graph;
    GHashTable *entries;  /* symbol -> 1 + its entry block */
    GHashTable *by_place; /* file and name -> the same */
    GHashTable *taken;    /* symbol -> type */
    GArray *calls;
} Linking;

/* Reads one part. Past its end, or at a bad index, it gives 0 and notes the damage. */
typedef struct {
    const char **strings;
    const guint32 *numbers;
    size_t n_strings, n_numbers, at, part;
    GHashTable *locals;
    bool is_damaged;
} Reading;

static guint32 next_below(Reading *r, size_t bound)
{
    r->is_damaged |= r->at >= r->n_numbers || r->numbers[r->at] >= bound;
    return r->is_damaged ? 0 : r->numbers[r->at++];
}

static const char *next_string(Reading *r)
{
    guint32 index = next_below(r, r->n_strings);
    return r->is_damaged ? "" : r->strings[index];
}

/* A static function's symbol means something only in its own part. */
static const char *symbol_key(const Linking *l, const Reading *r, const char *symbol)
{
    g_autofree char *local = g_hash_table_contains(r->locals, symbol)
                                 ? g_strdup_printf("%zu %s", r->part, symbol)
                                 : NULL;
    return g_string_chunk_insert_const(l->graph->strings, local ? local : symbol);
}

static void read_block(const Linking *l, Reading *r, const FlowFunction *function, bool is_kept)
{
    FlowGraph *graph = l->graph;
    FlowBlock block = {graph->functions->len, graph->lines->len, 0};
    for (guint32 left = next_below(r, r->n_numbers); left > 0; left--) {
        FlowEdge edge = {graph->blocks->len,
                         function->first_block + next_below(r, function->blocks), false};
        g_array_append_vals(graph->edges, &edge, is_kept);
    }
    for (guint32 left = block.n_lines = next_below(r, r->n_numbers); left > 0; left--)
        g_array_append_vals(graph->lines, &(guint32){next_below(r, G_MAXUINT32)}, is_kept);
    for (guint32 left = next_below(r, r->n_numbers); left > 0; left--) {
        guint32 code = next_below(r, r->n_strings * N_CALL_KINDS);
        g_array_append_vals(
            l->calls,
            &(Call){graph->blocks->len, code % N_CALL_KINDS, r->strings[code / N_CALL_KINDS]},
            is_kept);
    }
    g_array_append_vals(graph->blocks, &block, is_kept);
}

static void read_function(const Linking *l, Reading *r)
{
    FlowGraph *graph = l->graph;
    const char *symbol = next_string(r);
    guint32 flags = next_below(r, G_MAXUINT32);
    if (flags & SYMBOL_LOCAL)
        g_hash_table_add(r->locals, (char *)symbol);
    const char *key = symbol_key(l, r, symbol),
               *type = g_string_chunk_insert_const(graph->strings, next_string(r));
    if (flags & SYMBOL_ADDRESS_TAKEN)
        g_hash_table_insert(l->taken, (char *)key, (char *)type);
    FlowFunction function = {.first_block = graph->blocks->len};
    g_autofree char *file = g_utf8_make_valid(next_string(r), -1),
                    *name = g_utf8_make_valid(next_string(r), -1);
    function.file = g_string_chunk_insert_const(graph->strings, file);
    function.name = g_string_chunk_insert_const(graph->strings, name);
    function.line = next_below(r, G_MAXUINT32);
    if (!(function.blocks = next_below(r, r->n_numbers)))
        return;
    g_autofree char *place = g_strconcat(function.file, "\n", function.name, NULL);
    bool is_new = !tally_get(l->by_place, place);
    g_hash_table_insert(
        l->entries, (char *)key,
        GSIZE_TO_POINTER(tally_add(l->by_place, place, is_new ? 1 + function.first_block : 0)));
    for (guint32 i = 0; i < function.blocks && !r->is_damaged; i++)
        read_block(l, r, &function, is_new);
    g_array_append_vals(graph->functions, &function, is_new);
}

static bool read_part(const Linking *l, GVariant *part, size_t number)
{
    g_autoptr(GVariant) table = g_variant_get_child_value(part, 0);
    g_autoptr(GVariant) numbers = g_variant_get_child_value(part, 1);
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    Reading r = {.part = number, .locals = locals};
    g_autofree const char **strings = r.strings =
        g_variant_get_bytestring_array(table, &r.n_strings);
    r.numbers = g_variant_get_fixed_array(numbers, &r.n_numbers, sizeof(guint32));
    guint first_call = l->calls->len;
    while (r.at < r.n_numbers && !r.is_damaged)
        read_function(l, &r);
    for (guint i = first_call; i < l->calls->len; i++)
        g_array_index(l->calls, Call, i).symbol =
            symbol_key(l, &r, g_array_index(l->calls, Call, i).symbol);
    return !r.is_damaged;
}

/* Indirect calls go through one node for each type, which keeps the edges few. */
static GHashTable *add_type_nodes(const Linking *l)
{
    GHashTable *nodes = string_map_new(NULL);
    g_autoptr(GPtrArray) symbols = string_map_keys(l->taken);
    for (guint i = 0; i < symbols->len; i++) {
        const char *type = g_hash_table_lookup(l->taken, symbols->pdata[i]);
        size_t entry = tally_get(l->entries, symbols->pdata[i]);
        if (entry && !tally_get(nodes, type))
            tally_add(
                nodes, type,
                g_array_append_vals(l->graph->blocks, &(FlowBlock){.function = G_MAXUINT32}, 1)
                    ->len);
        if (entry)
            g_array_append_vals(l->graph->edges,
                                &(FlowEdge){tally_get(nodes, type) - 1, entry - 1, true}, 1);
    }
    return nodes;
}

static void add_call_edges(const Linking *l)
{
    g_autoptr(GHashTable) type_nodes = add_type_nodes(l);
    bool left_program = false;
    for (guint i = 0; i < l->calls->len; i++) {
        const Call *call = &g_array_index(l->calls, Call, i);
        size_t to = tally_get(call->kind == CALL_INDIRECT ? type_nodes : l->entries, call->symbol);
        left_program = call->kind == CALL_BACK ? left_program : call->kind == CALL_DIRECT && !to;
        if (to && (call->kind != CALL_BACK || left_program))
            g_array_append_vals(l->graph->edges, &(FlowEdge){call->from, to - 1, true}, 1);
    }
}

FlowGraph *flow_graph_new(void)
{
    FlowGraph *graph = g_new(FlowGraph, 1);
    *graph = (FlowGraph){g_array_new(false, false, sizeof(FlowFunction)),
                         g_array_new(false, false, sizeof(FlowBlock)),
                         g_array_sized_new(false, false, sizeof(guint32), 1),
                         g_array_new(false, false, sizeof(FlowEdge)), g_string_chunk_new(65536)};
    return graph;
}

FlowGraph *flow_graph_link(const GPtrArray *parts)
{
    g_autoptr(FlowGraph) graph = flow_graph_new();
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_place = string_map_new(NULL);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Call));
    Linking linking = {graph, entries, by_place, taken, calls};
    for (guint i = 0; i < parts->len; i++)
        if (!read_part(&linking, parts->pdata[i], i))
            return NULL;
    add_call_edges(&linking);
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
