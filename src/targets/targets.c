#include "targets/targets.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "program/function_index.h"
#include "program/paths.h"

#include <math.h>
#include <string.h>

const char *const target_status_names[N_TARGET_STATUSES] = {"mapped", "unreachable",
                                                            "not_compiled"};

static void target_free(Target *target)
{
    g_free(target->file);
    g_free(target->function);
    g_free(target);
}

Targets *targets_new(const FlowGraph *graph)
{
    Targets *targets = g_new(Targets, 1);
    *targets = (Targets){graph,
                         g_ptr_array_new_with_free_func((GDestroyNotify)target_free),
                         string_map_new(NULL),
                         string_map_new((GDestroyNotify)g_ptr_array_unref),
                         NULL,
                         reachable_blocks(graph)};
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < graph->functions->len; i++) {
        FlowFunction *function = &g_array_index(graph->functions, FlowFunction, i);
        GPtrArray *same_file = g_hash_table_lookup(targets->functions_by_file, function->file);
        if (!same_file) {
            g_hash_table_insert(targets->functions_by_file, g_strdup(function->file),
                                same_file = g_ptr_array_new());
            g_ptr_array_add(files, (char *)function->file);
        }
        g_ptr_array_add(same_file, function);
    }
    targets->files_by_name = paths_by_name(files);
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

/* A relative path must be the compiled one's tail; another machine's may share less. Of several, a
 * path below the project's root is the shortest. */
static const GPtrArray *functions_in(const Targets *targets, const char *file)
{
    g_autofree char *path = path_normalize(file);
    const GPtrArray *same_name = g_hash_table_lookup(targets->files_by_name, path_name(path));
    size_t most = *path == '/' ? 1 : path_shared_tail(path, path);
    const char *best = NULL;
    for (guint i = 0; same_name && i < same_name->len; i++) {
        size_t shared = path_shared_tail(path, same_name->pdata[i]);
        if (shared > most ||
            (shared == most && (!best || strlen(same_name->pdata[i]) < strlen(best))))
            best = same_name->pdata[i], most = shared;
    }
    return best ? g_hash_table_lookup(targets->functions_by_file, best) : NULL;
}

typedef enum {
    MATCH_NONE,
    MATCH_SPAN,
    MATCH_LINE,
    MATCH_BLOCK
} Match;

/* A declaration makes no code, but lies within a block's span. */
static Match match_block(const FlowGraph *graph, const FlowFunction *function, guint32 position,
                         Place place)
{
    const guint32 *lines = flow_lines(graph, function->first_block + position);
    size_t count = flow_block(graph, function->first_block + position)->n_lines;
    if (!place.line)
        return position == 0 ? MATCH_BLOCK : MATCH_NONE;
    if (!count || place.line < lines[0] || place.line > lines[count - 1])
        return MATCH_NONE;
    if (place.block == (int)position && place.line == lines[0])
        return MATCH_BLOCK;
    while (*lines < place.line)
        lines++;
    return *lines == place.line ? MATCH_LINE : MATCH_SPAN;
}

static bool same_name(const char *compiled, const char *plain)
{
    g_autofree char *own = strpbrk(compiled, "(<") ? function_plain_name(compiled) : NULL;
    return !*plain || g_str_equal(own ? own : compiled, plain);
}

/* The blocks that match best. */
static GArray *find_blocks(const Targets *targets, Place place)
{
    GArray *blocks = g_array_new(false, false, sizeof(guint32));
    const GPtrArray *functions = functions_in(targets, place.file);
    g_autofree char *plain = function_plain_name(place.function);
    Match best = MATCH_SPAN;
    for (guint f = 0; functions && f < functions->len; f++) {
        const FlowFunction *function = functions->pdata[f];
        if (!same_name(function->name, plain))
            continue;
        for (guint32 position = 0; position < function->blocks; position++) {
            Match match = match_block(targets->graph, function, position, place);
            if (match > best)
                best = match, g_array_set_size(blocks, 0);
            if (match == best)
                g_array_append_vals(blocks, &(guint32){function->first_block + position}, 1);
        }
    }
    return blocks;
}

static Target *add_target(Targets *targets, char *key, Target target)
{
    Target *known = g_hash_table_lookup(targets->by_place, key);
    if (!known) {
        known = g_new(Target, 1);
        *known = (Target){g_strdup(target.file), g_strdup(target.function),
                          target.line,           0,
                          target.status,         target.block};
        g_ptr_array_add(targets->list, known);
    }
    g_hash_table_insert(targets->by_place, key, known);
    known->score = MAX(known->score, target.score);
    return known;
}

GPtrArray *targets_add(Targets *targets, Place place, double score)
{
    GPtrArray *added = g_ptr_array_new();
    g_autoptr(GArray) blocks = find_blocks(targets, place);
    for (guint i = 0; i < blocks->len; i++) {
        guint32 block = g_array_index(blocks, guint32, i);
        Target target = {(char *)place.file,
                         (char *)flow_function_of(targets->graph, block)->name,
                         *flow_lines(targets->graph, block),
                         score,
                         targets->is_reachable[block] ? TARGET_MAPPED : TARGET_UNREACHABLE,
                         block};
        g_ptr_array_add(added, add_target(targets, g_strdup_printf("%u", block), target));
    }
    if (!blocks->len)
        g_ptr_array_add(
            added,
            add_target(targets, g_strdup_printf("%s:%u:%s", place.file, place.line, place.function),
                       (Target){(char *)place.file, (char *)place.function, place.line, score,
                                TARGET_NOT_COMPILED, 0}));
    return added;
}

GPtrArray *targets_with_status(const Targets *targets, TargetStatus status)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < targets->list->len; i++)
        if (((Target *)targets->list->pdata[i])->status == status)
            g_ptr_array_add(chosen, targets->list->pdata[i]);
    return chosen;
}

Distances *targets_distances(const Targets *targets, const GPtrArray *mapped)
{
    g_autofree guint32 *blocks = g_new(guint32, mapped->len);
    for (guint i = 0; i < mapped->len; i++)
        blocks[i] = ((Target *)mapped->pdata[i])->block;
    return distances_new(targets->graph, blocks, mapped->len);
}

static int higher_first(const void *a, const void *b)
{
    double left = (*(Target *const *)a)->score, right = (*(Target *const *)b)->score;
    return (left < right) - (left > right);
}

GString *targets_table(const Targets *targets)
{
    GString *out = g_string_new("file,line,function,score,status,block\n");
    g_ptr_array_sort(targets->list, higher_first);
    for (guint i = 0; i < targets->list->len; i++) {
        const Target *target = targets->list->pdata[i];
        table_put_text(out, target->file);
        table_put_number(out, target->line);
        table_put_text(out, target->function);
        table_put_number(out, round(target->score * 1000) / 1000);
        table_put_text(out, target_status_names[target->status]);
        table_put_number(
            out, target->status == TARGET_NOT_COMPILED
                     ? NAN
                     : (double)(target->block -
                                flow_function_of(targets->graph, target->block)->first_block));
        table_end_row(out);
    }
    return out;
}

bool targets_load(Targets *targets, const char *path, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "line", error);
    int columns[2];
    if (!table || !table_require(table, "file line", columns, error))
        return false;
    int score_column = table_column(table, "score");
    while (table_next(table, error)) {
        double line, score, block;
        if (!table_amount(table, columns[1], &line, error) ||
            !table_number(table, score_column, &score, error) ||
            !table_number(table, table_column(table, "block"), &block, error))
            return false;
        if (score < 0 || score > 1)
            return table_bad_cell(table, score_column, "a score from 0 to 1", error);
        Place place = {table_text(table, columns[0]),
                       table_text(table, table_column(table, "function")), MIN(line, G_MAXINT),
                       block >= 0 ? (int)MIN(block, G_MAXINT) : -1};
        g_ptr_array_unref(targets_add(targets, place, isnan(score) ? 1 : score));
    }
    return !table_failed(table);
}

Probe *probe_of_block(const CoverageMap *coverage_map, const FlowGraph *graph, guint32 block)
{
    const FlowFunction *function = flow_function_of(graph, block);
    return coverage_map_find(coverage_map, function->file, function->name,
                             block - function->first_block);
}

CoverageMap *targets_probes(const FlowGraph *graph, const GPtrArray *mapped,
                            const Distances *distances)
{
    CoverageMap *probes = coverage_map_new();
    for (guint i = 0; i < mapped->len + distances->deviations->len; i++) {
        guint32 block = i < mapped->len
                            ? ((Target *)mapped->pdata[i])->block
                            : g_array_index(distances->deviations, guint32, i - mapped->len);
        const FlowFunction *function = flow_function_of(graph, block);
        coverage_map_add(probes, function->file, function->name, function->line,
                         block - function->first_block);
    }
    return probes;
}
