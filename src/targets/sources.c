#include "targets/sources.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "crash/identity.h"
#include "program/function.h"

#include <math.h>

#define CRASH_FRAMES 5

/* What analyzers say of one function. */
typedef struct {
    GHashTable *tools, *lines, *targets;
} Opinion;

static void opinion_free(Opinion *opinion)
{
    g_hash_table_unref(opinion->tools);
    g_hash_table_unref(opinion->lines);
    g_hash_table_unref(opinion->targets);
    g_free(opinion);
}

static void add_opinion(GHashTable *opinions, Target *target, const char *tool, guint32 line)
{
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%u", target->file, target->function, *target->function ? 0 : line);
    Opinion *opinion = g_hash_table_lookup(opinions, key);
    if (!opinion) {
        opinion = g_memdup2(&(Opinion){string_map_new(NULL), g_hash_table_new(NULL, NULL),
                                       g_hash_table_new(NULL, NULL)},
                            sizeof(Opinion));
        g_hash_table_insert(opinions, g_steal_pointer(&key), opinion);
    }
    g_hash_table_add(opinion->tools, g_ascii_strdown(tool, -1));
    g_hash_table_add(opinion->lines, GUINT_TO_POINTER(line));
    g_hash_table_add(opinion->targets, target);
}

static double code_lines(const FlowGraph *graph, const Target *target)
{
    if (target->status == TARGET_NOT_COMPILED)
        return INFINITY;
    const FlowFunction *function = flow_function_of(graph, target->block);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(guint32));
    for (guint32 block = function->first_block; block < function->first_block + function->blocks;
         block++)
        g_array_append_vals(lines, flow_lines(graph, block), flow_block(graph, block)->n_lines);
    numbers_make_set(lines);
    return lines->len;
}

/* NaN when the table does not name the function. */
static double predicted(const Predictions *predictions, const Target *target)
{
    gssize row =
        function_index_find(predictions->all.index, target->file, target->function, target->line);
    return row < 0 ? NAN : g_array_index(predictions->all.rows, Prediction, row).probability;
}

static void score_function(const FlowGraph *graph, const Opinion *opinion, const Scoring *scoring,
                           size_t tools)
{
    g_autofree Target **targets = (Target **)g_hash_table_get_keys_as_array(opinion->targets, NULL);
    for (Target **at = targets; *at; at++) {
        double consensus = (double)g_hash_table_size(opinion->tools) / tools;
        double density = scoring->density_weight > 0
                             ? MIN(g_hash_table_size(opinion->lines) / code_lines(graph, *at), 1)
                             : 0;
        double probability = scoring->predictions ? predicted(scoring->predictions, *at) : NAN;
        (*at)->score =
            fmax((*at)->score, isnan(probability) ? (1 - scoring->density_weight) * consensus +
                                                        scoring->density_weight * density
                                                  : probability);
    }
}

bool targets_from_findings(Targets *targets, const char *path, const Scoring *scoring,
                           GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "line", error);
    int columns[2];
    if (!table || !table_require(table, "file line", columns, error))
        return false;
    if (table_column(table, "score") >= 0)
        return targets_load(targets, path, error);
    g_autoptr(GHashTable) opinions = string_map_new((GDestroyNotify)opinion_free);
    g_autoptr(GHashTable) tools = string_map_new(NULL);
    while (table_next(table, error)) {
        double line;
        if (!table_amount(table, columns[1], &line, error))
            return false;
        const char *tool = table_text(table, table_column(table, "tool"));
        Place place = {table_text(table, columns[0]),
                       table_text(table, table_column(table, "function")), CLAMP(line, 1, G_MAXINT),
                       -1};
        g_hash_table_add(tools, g_ascii_strdown(tool, -1));
        g_autoptr(GPtrArray) added = targets_add(targets, place, 0);
        for (guint i = 0; i < added->len; i++)
            add_opinion(opinions, added->pdata[i], tool, place.line);
    }
    GHashTableIter iter;
    void *opinion;
    for (g_hash_table_iter_init(&iter, opinions); g_hash_table_iter_next(&iter, NULL, &opinion);)
        score_function(targets->graph, opinion, scoring,
                       MAX(scoring->tools, g_hash_table_size(tools)));
    return !table_failed(table);
}

void targets_from_predictions(Targets *targets, const Predictions *predictions)
{
    const SubjectPredictions *all = &predictions->all;
    for (guint row = 0; row < all->rows->len; row++) {
        const Prediction *prediction = &g_array_index(all->rows, Prediction, row);
        Place place = {function_index_file(all->index, row), function_index_name(all->index, row),
                       0, -1};
        if (prediction->flagged)
            g_ptr_array_unref(targets_add(
                targets, place, isnan(prediction->probability) ? 1 : prediction->probability));
    }
}

bool targets_from_crashes(Targets *targets, const char *path, GError **error)
{
    g_autoptr(GPtrArray) logs = path_files(path, error);
    size_t frames = 0;
    for (guint i = 0; logs && i < logs->len; i++) {
        g_autoptr(Crash) crash = crash_read(logs->pdata[i], error);
        if (!crash)
            return false;
        for (guint j = 0; j < MIN(crash->frames->len, CRASH_FRAMES); j++) {
            const Frame *frame = &g_array_index(crash->frames, Frame, j);
            if (*frame->file && ++frames)
                g_ptr_array_unref(targets_add(
                    targets, (Place){frame->file, frame->function, frame->line, -1}, 1));
        }
    }
    return logs && (frames || fail(error,
                                   "%s: holds no sanitizer report with files and lines; build with "
                                   "-g, and symbolize it",
                                   path));
}
