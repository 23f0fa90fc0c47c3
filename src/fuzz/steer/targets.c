#include "fuzz/steer/targets.h"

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

const char *const target_status_names[N_TARGET_STATUSES] = {
    [TARGET_MAPPED] = "mapped",
    [TARGET_UNREACHABLE] = "unreachable",
    [TARGET_NOT_COMPILED] = "not_compiled",
};

static void target_free(Target *target)
{
    g_free(target->file);
    g_free(target->function);
    g_free(target);
}

static void index_files(Targets *targets)
{
    const FlowGraph *graph = targets->graph;
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    for (guint i = 0; i < graph->functions->len; i++) {
        FlowFunction *function = &g_array_index(graph->functions, FlowFunction, i);
        GPtrArray *same_file = g_hash_table_lookup(targets->functions_by_file, function->file);
        if (!same_file) {
            same_file = g_ptr_array_new();
            g_hash_table_insert(targets->functions_by_file, g_strdup(function->file), same_file);
            g_ptr_array_add(files, (char *)function->file);
        }
        g_ptr_array_add(same_file, function);
    }

    targets->files_by_name = paths_by_name(files);
}

Targets *targets_new(const FlowGraph *graph)
{
    Targets *targets = g_new(Targets, 1);
    *targets = (Targets){.graph = graph,
                         .list = g_ptr_array_new_with_free_func((GDestroyNotify)target_free),
                         .by_place = string_map_new(NULL),
                         .functions_by_file = string_map_new((GDestroyNotify)g_ptr_array_unref),
                         .is_reachable = reachable_blocks(graph)};
    index_files(targets);
    return targets;
}

void targets_free(Targets *targets)
{
    if (!targets)
        return;

    g_ptr_array_unref(targets->list);
    g_hash_table_unref(targets->by_place);
    g_hash_table_unref(targets->functions_by_file);
    g_hash_table_unref(targets->files_by_name);
    g_free(targets->is_reachable);
    g_free(targets);
}

/* The functions of every compiled file that fits best. Where several do, the function's name and
 * the line tell them apart. */
static GPtrArray *functions_in(const Targets *targets, const char *file)
{
    GPtrArray *functions = g_ptr_array_new();
    g_autofree char *path = path_normalize(file);
    const GPtrArray *same_name = g_hash_table_lookup(targets->files_by_name, path_name(path));
    if (!same_name)
        return functions;

    g_autoptr(GPtrArray) files = paths_fitting_best(same_name, path);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_extend(functions,
                           g_hash_table_lookup(targets->functions_by_file, files->pdata[i]), NULL,
                           NULL);
    return functions;
}

/* How well a block fits a place, from worst to best. */
typedef enum {
    MATCH_NONE,
    MATCH_SPAN, /* the line lies between the block's lines, like a declaration that makes no code */
    MATCH_LINE, /* the line made code in the block */
    MATCH_BLOCK /* the place names this very block */
} Match;

static Match match_block(const FlowGraph *graph, const FlowFunction *function, guint32 position,
                         Place place)
{
    if (!place.line)
        return position == 0 ? MATCH_BLOCK : MATCH_NONE;

    const guint32 *lines = flow_lines(graph, function->first_block + position);
    size_t count = flow_block(graph, function->first_block + position)->n_lines;
    if (!count || place.line < lines[0] || place.line > lines[count - 1])
        return MATCH_NONE;
    if (place.block == (int)position && place.line == lines[0])
        return MATCH_BLOCK;

    size_t i = 0;
    while (lines[i] < place.line)
        i++;
    return lines[i] == place.line ? MATCH_LINE : MATCH_SPAN;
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

/* The blocks that match the place best. */
static GArray *find_blocks(const Targets *targets, Place place)
{
    GArray *blocks = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GPtrArray) functions = functions_in(targets, place.file);
    g_autofree char *plain = function_plain_name(place.function);
    Match best = MATCH_SPAN;
    for (guint i = 0; i < functions->len; i++) {
        const FlowFunction *function = functions->pdata[i];
        if (!has_plain_name(function, plain))
            continue;

        for (guint32 position = 0; position < function->blocks; position++) {
            guint32 block = function->first_block + position;
            Match match = match_block(targets->graph, function, position, place);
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

/* Findings in one block make one target (SASTFuzz, section 3.1.2), so a known one only gets the
 * higher score. Takes over `key`, and copies the strings of `target`. */
static Target *add_target(Targets *targets, char *key, Target target)
{
    Target *known = g_hash_table_lookup(targets->by_place, key);
    if (!known) {
        known = g_new(Target, 1);
        *known = (Target){.file = g_strdup(target.file),
                          .function = g_strdup(target.function),
                          .line = target.line,
                          .status = target.status,
                          .block = target.block};
        g_ptr_array_add(targets->list, known);
    }

    g_hash_table_insert(targets->by_place, key, known);
    known->score = MAX(known->score, target.score);
    return known;
}

static Target *add_block_target(Targets *targets, const char *file, guint32 block, double score)
{
    /* A function's entry block need not have a line. */
    const FlowFunction *function = flow_function_of(targets->graph, block);
    bool has_line = flow_block(targets->graph, block)->n_lines > 0;

    Target target = {.file = (char *)file,
                     .function = (char *)function->name,
                     .line = has_line ? flow_lines(targets->graph, block)[0] : function->line,
                     .score = score,
                     .status = targets->is_reachable[block] ? TARGET_MAPPED : TARGET_UNREACHABLE,
                     .block = block};
    return add_target(targets, g_strdup_printf("%u", block), target);
}

static Target *add_uncompiled_target(Targets *targets, Place place, double score)
{
    Target target = {.file = (char *)place.file,
                     .function = (char *)place.function,
                     .line = place.line,
                     .score = score,
                     .status = TARGET_NOT_COMPILED};
    char *key = g_strdup_printf("%s:%u:%s", place.file, place.line, place.function);
    return add_target(targets, key, target);
}

GPtrArray *targets_add(Targets *targets, Place place, double score)
{
    GPtrArray *added = g_ptr_array_new();
    g_autoptr(GArray) blocks = find_blocks(targets, place);

    for (guint i = 0; i < blocks->len; i++) {
        guint32 block = g_array_index(blocks, guint32, i);
        g_ptr_array_add(added, add_block_target(targets, place.file, block, score));
    }

    if (!blocks->len)
        g_ptr_array_add(added, add_uncompiled_target(targets, place, score));
    return added;
}

GPtrArray *targets_with_status(const Targets *targets, TargetStatus status)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < targets->list->len; i++) {
        Target *target = targets->list->pdata[i];
        if (target->status == status)
            g_ptr_array_add(chosen, target);
    }
    return chosen;
}

Distances *targets_distances(const Targets *targets, const GPtrArray *mapped)
{
    g_autofree guint32 *blocks = g_new(guint32, mapped->len);
    for (guint i = 0; i < mapped->len; i++) {
        const Target *target = mapped->pdata[i];
        blocks[i] = target->block;
    }

    return distances_new(targets->graph, blocks, mapped->len);
}

static int higher_score_first(const void *a, const void *b)
{
    const Target *left = *(Target *const *)a;
    const Target *right = *(Target *const *)b;

    if (left->score > right->score)
        return -1;
    if (left->score < right->score)
        return 1;
    return 0;
}

/* NaN when the target is not compiled. */
static double position_in_function(const FlowGraph *graph, const Target *target)
{
    if (target->status == TARGET_NOT_COMPILED)
        return NAN;

    return target->block - flow_function_of(graph, target->block)->first_block;
}

GString *targets_table(const Targets *targets)
{
    g_ptr_array_sort(targets->list, higher_score_first);

    GString *out = g_string_new("file,line,function,score,status,block\n");
    for (guint i = 0; i < targets->list->len; i++) {
        const Target *target = targets->list->pdata[i];
        table_put_text(out, target->file);
        table_put_number(out, target->line);
        table_put_text(out, target->function);
        table_put_number(out, round(target->score * SCORE_STEPS) / SCORE_STEPS);
        table_put_text(out, target_status_names[target->status]);
        table_put_number(out, position_in_function(targets->graph, target));
        table_end_row(out);
    }
    return out;
}

static bool load_row(Targets *targets, const TableReader *table, const int *columns, GError **error)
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

    Place place = {.file = table_text(table, columns[FILE_NAME]),
                   .function = table_text(table, table_column(table, "function")),
                   .line = MIN(line, G_MAXINT),
                   .block = ANY_BLOCK};
    if (block >= 0)
        place.block = (int)MIN(block, G_MAXINT);

    g_ptr_array_unref(targets_add(targets, place, score));
    return true;
}

bool targets_load(Targets *targets, const char *path, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "line", error);
    if (!table)
        return false;

    int columns[N_REQUIRED];
    if (!table_require(table, "file line", columns, error))
        return false;

    while (table_next(table, error))
        if (!load_row(targets, table, columns, error))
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

CoverageMap *targets_probes(const FlowGraph *graph, const GPtrArray *mapped,
                            const Distances *distances)
{
    CoverageMap *probes = coverage_map_new();

    for (guint i = 0; i < mapped->len; i++) {
        const Target *target = mapped->pdata[i];
        add_block_probe(probes, graph, target->block);
    }

    for (guint i = 0; i < distances->deviations->len; i++)
        add_block_probe(probes, graph, g_array_index(distances->deviations, guint32, i));
    return probes;
}
