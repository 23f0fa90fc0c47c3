#include "fuzz/steer/places.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "program/function_index.h"
#include "program/paths.h"

#include <math.h>
#include <string.h>

/* Scores are written to three decimals. */
#define SCORE_STEPS 1000

enum {
    FILE_NAME,
    LINE,
    N_REQUIRED
};

const char *const place_status_names[N_PLACE_STATUSES] = {
    [PLACE_MAPPED] = "mapped",
    [PLACE_UNREACHABLE] = "unreachable",
    [PLACE_NOT_COMPILED] = "not_compiled",
};

static void place_free(Place *place)
{
    g_free(place->file);
    g_free(place->function);
    g_free(place);
}

static void index_files(Places *places)
{
    const FlowGraph *graph = places->graph;
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    for (guint i = 0; i < graph->functions->len; i++) {
        FlowFunction *function = &g_array_index(graph->functions, FlowFunction, i);
        GPtrArray *same_file = g_hash_table_lookup(places->functions_by_file, function->file);
        if (!same_file) {
            same_file = g_ptr_array_new();
            g_hash_table_insert(places->functions_by_file, g_strdup(function->file), same_file);
            g_ptr_array_add(files, (char *)function->file);
        }
        g_ptr_array_add(same_file, function);
    }

    places->files_by_name = paths_by_name(files);
}

Places *places_new(const FlowGraph *graph)
{
    Places *places = g_new(Places, 1);
    *places = (Places){.graph = graph,
                       .list = g_ptr_array_new_with_free_func((GDestroyNotify)place_free),
                       .by_location = string_map_new(NULL),
                       .functions_by_file = string_map_new((GDestroyNotify)g_ptr_array_unref),
                       .is_reachable = reachable_blocks(graph)};
    index_files(places);
    return places;
}

void places_free(Places *places)
{
    if (!places)
        return;

    g_ptr_array_unref(places->list);
    g_hash_table_unref(places->by_location);
    g_hash_table_unref(places->functions_by_file);
    g_hash_table_unref(places->files_by_name);
    g_free(places->is_reachable);
    g_free(places);
}

/* The functions of every compiled file that fits best. Where several do, the function's name and
 * the line tell them apart. */
static GPtrArray *functions_in(const Places *places, const char *file)
{
    GPtrArray *functions = g_ptr_array_new();
    g_autofree char *path = path_normalize(file);
    const GPtrArray *same_name = g_hash_table_lookup(places->files_by_name, path_name(path));
    if (!same_name)
        return functions;

    g_autoptr(GPtrArray) files = paths_fitting_best(same_name, path);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_extend(
            functions, g_hash_table_lookup(places->functions_by_file, files->pdata[i]), NULL, NULL);
    return functions;
}

/* How well a block fits a location, from worst to best. */
typedef enum {
    MATCH_NONE,
    MATCH_SPAN, /* the line lies between the block's lines, like a declaration that makes no code */
    MATCH_LINE, /* the line made code in the block */
    MATCH_BLOCK /* the location names this very block */
} Match;

static Match match_block(const FlowGraph *graph, const FlowFunction *function, guint32 position,
                         Location location)
{
    if (!location.line)
        return position == 0 ? MATCH_BLOCK : MATCH_NONE;

    const guint32 *lines = flow_lines(graph, function->first_block + position);
    size_t count = flow_block(graph, function->first_block + position)->n_lines;
    if (!count || location.line < lines[0] || location.line > lines[count - 1])
        return MATCH_NONE;
    if (location.block == (int)position && location.line == lines[0])
        return MATCH_BLOCK;

    size_t i = 0;
    while (lines[i] < location.line)
        i++;
    return lines[i] == location.line ? MATCH_LINE : MATCH_SPAN;
}

/* An empty `plain` matches every function. */
static bool has_plain_name(const FlowFunction *function, const char *plain)
{
    if (!*plain)
        return true;
    if (!strpbrk(function->name, "(<"))
        return g_str_equal(function->name, plain);

    g_autofree char *own = function_plain_name(function->name);
    return g_str_equal(own, plain);
}

/* The blocks that match the location best. */
static GArray *find_blocks(const Places *places, Location location)
{
    GArray *blocks = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GPtrArray) functions = functions_in(places, location.file);
    g_autofree char *plain = function_plain_name(location.function);
    Match best = MATCH_SPAN;
    for (guint i = 0; i < functions->len; i++) {
        const FlowFunction *function = functions->pdata[i];
        if (!has_plain_name(function, plain))
            continue;

        for (guint32 position = 0; position < function->blocks; position++) {
            guint32 block = function->first_block + position;
            Match match = match_block(places->graph, function, position, location);
            if (match > best) {
                best = match;
                g_array_set_size(blocks, 0);
            }
            if (match == best)
                g_array_append_val(blocks, block);
        }
    }
    return blocks;
}

/* Findings in one block make one place (SASTFuzz, section 3.1.2), so a known one only gets the
 * higher score. Takes over `key`, and copies the strings of `place`. */
static Place *add_place(Places *places, char *key, Place place)
{
    Place *known = g_hash_table_lookup(places->by_location, key);
    if (!known) {
        known = g_new(Place, 1);
        *known = (Place){.file = g_strdup(place.file),
                         .function = g_strdup(place.function),
                         .line = place.line,
                         .status = place.status,
                         .block = place.block};
        g_ptr_array_add(places->list, known);
    }

    g_hash_table_insert(places->by_location, key, known);
    known->score = MAX(known->score, place.score);
    return known;
}

static Place *add_block_place(Places *places, const char *file, guint32 block, double score)
{
    /* A function's entry block need not have a line. */
    const FlowFunction *function = flow_function_of(places->graph, block);
    bool has_line = flow_block(places->graph, block)->n_lines > 0;

    Place place = {.file = (char *)file,
                   .function = (char *)function->name,
                   .line = has_line ? flow_lines(places->graph, block)[0] : function->line,
                   .score = score,
                   .status = places->is_reachable[block] ? PLACE_MAPPED : PLACE_UNREACHABLE,
                   .block = block};
    return add_place(places, g_strdup_printf("%u", block), place);
}

static Place *add_uncompiled_place(Places *places, Location location, double score)
{
    Place place = {.file = (char *)location.file,
                   .function = (char *)location.function,
                   .line = location.line,
                   .score = score,
                   .status = PLACE_NOT_COMPILED};
    char *key = g_strdup_printf("%s:%u:%s", location.file, location.line, location.function);
    return add_place(places, key, place);
}

GPtrArray *places_add(Places *places, Location location, double score)
{
    GPtrArray *added = g_ptr_array_new();
    g_autoptr(GArray) blocks = find_blocks(places, location);

    for (guint i = 0; i < blocks->len; i++) {
        guint32 block = g_array_index(blocks, guint32, i);
        g_ptr_array_add(added, add_block_place(places, location.file, block, score));
    }

    if (!blocks->len)
        g_ptr_array_add(added, add_uncompiled_place(places, location, score));
    return added;
}

GPtrArray *places_with_status(const Places *places, PlaceStatus status)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < places->list->len; i++) {
        Place *place = places->list->pdata[i];
        if (place->status == status)
            g_ptr_array_add(chosen, place);
    }
    return chosen;
}

Distances *places_distances(const Places *places, const GPtrArray *mapped)
{
    g_autofree guint32 *blocks = g_new(guint32, mapped->len);
    for (guint i = 0; i < mapped->len; i++) {
        const Place *place = mapped->pdata[i];
        blocks[i] = place->block;
    }

    return distances_new(places->graph, blocks, mapped->len);
}

static int higher_score_first(const void *a, const void *b)
{
    const Place *left = *(Place *const *)a;
    const Place *right = *(Place *const *)b;

    if (left->score > right->score)
        return -1;
    if (left->score < right->score)
        return 1;
    return 0;
}

/* NaN when the place is not compiled. */
static double position_in_function(const FlowGraph *graph, const Place *place)
{
    if (place->status == PLACE_NOT_COMPILED)
        return NAN;

    return place->block - flow_function_of(graph, place->block)->first_block;
}

GString *places_table(const Places *places)
{
    g_ptr_array_sort(places->list, higher_score_first);

    GString *out = g_string_new("file,line,function,score,status,block\n");
    for (guint i = 0; i < places->list->len; i++) {
        const Place *place = places->list->pdata[i];
        table_put_text(out, place->file);
        table_put_number(out, place->line);
        table_put_text(out, place->function);
        table_put_number(out, round(place->score * SCORE_STEPS) / SCORE_STEPS);
        table_put_text(out, place_status_names[place->status]);
        table_put_number(out, position_in_function(places->graph, place));
        table_end_row(out);
    }
    return out;
}

static bool load_row(Places *places, const TableReader *table, const int *columns, GError **error)
{
    int score_column = table_column(table, "score");
    double line, score, block;
    if (!table_amount(table, columns[LINE], &line, error))
        return false;
    if (!table_number(table, score_column, &score, error))
        return false;
    if (!table_number(table, table_column(table, "block"), &block, error))
        return false;

    if (score < 0 || score > 1)
        return table_bad_cell(table, score_column, "a score from 0 to 1", error);
    if (isnan(score))
        score = 1;

    Location location = {.file = table_text(table, columns[FILE_NAME]),
                         .function = table_text(table, table_column(table, "function")),
                         .line = MIN(line, G_MAXINT),
                         .block = ANY_BLOCK};
    if (block >= 0)
        location.block = (int)MIN(block, G_MAXINT);

    g_ptr_array_unref(places_add(places, location, score));
    return true;
}

bool places_load(Places *places, const char *path, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "line", error);
    if (!table)
        return false;

    int columns[N_REQUIRED];
    if (!table_require(table, "file line", columns, error))
        return false;

    while (table_next(table, error))
        if (!load_row(places, table, columns, error))
            return false;
    return !table_failed(table);
}

Probe *probe_of_block(const CoverageMap *coverage_map, const FlowGraph *graph, guint32 block)
{
    const FlowFunction *function = flow_function_of(graph, block);
    return coverage_map_find(coverage_map, function->file, function->name,
                             block - function->first_block);
}

static void add_block_probe(CoverageMap *probes, const FlowGraph *graph, guint32 block)
{
    const FlowFunction *function = flow_function_of(graph, block);
    coverage_map_add(probes, function->file, function->name, function->line,
                     block - function->first_block);
}

CoverageMap *places_probes(const FlowGraph *graph, const GPtrArray *mapped,
                           const Distances *distances)
{
    CoverageMap *probes = coverage_map_new();

    for (guint i = 0; i < mapped->len; i++) {
        const Place *place = mapped->pdata[i];
        add_block_probe(probes, graph, place->block);
    }

    for (guint i = 0; i < distances->deviations->len; i++)
        add_block_probe(probes, graph, g_array_index(distances->deviations, guint32, i));
    return probes;
}
