#include "fuzz/steer/sources.h"

#include "base/table.h"
#include "base/text.h"
#include "fuzz/steer/spot_files.h"
#include "program/function.h"

#include <math.h>

enum {
    FILE_NAME,
    LINE,
    N_REQUIRED
};

/* What the analyzers found in one function, as three sets. */
typedef struct {
    GHashTable *tools; /* their names, in lower case */
    GHashTable *lines;
    GHashTable *places;
} FunctionFindings;

static FunctionFindings *function_findings_new(void)
{
    FunctionFindings *findings = g_new(FunctionFindings, 1);
    *findings = (FunctionFindings){.tools = string_map_new(NULL),
                                   .lines = g_hash_table_new(NULL, NULL),
                                   .places = g_hash_table_new(NULL, NULL)};
    return findings;
}

static void function_findings_free(FunctionFindings *findings)
{
    g_hash_table_unref(findings->tools);
    g_hash_table_unref(findings->lines);
    g_hash_table_unref(findings->places);
    g_free(findings);
}

static void add_finding(GHashTable *by_function, Place *place, const char *tool, guint32 line)
{
    /* Where the function is not known, each line stands alone. */
    guint32 key_line = *place->function ? 0 : line;
    g_autofree char *key = g_strdup_printf("%s\n%s\n%u", place->file, place->function, key_line);

    FunctionFindings *findings = g_hash_table_lookup(by_function, key);
    if (!findings) {
        findings = function_findings_new();
        g_hash_table_insert(by_function, g_steal_pointer(&key), findings);
    }

    g_hash_table_add(findings->tools, g_ascii_strdown(tool, -1));
    g_hash_table_add(findings->lines, GUINT_TO_POINTER(line));
    g_hash_table_add(findings->places, place);
}

/* The distinct lines that made code in the place's function. Infinite when it is not compiled,
 * which gives a density of 0. */
static double code_lines(const FlowGraph *graph, const Place *place)
{
    if (place->status == PLACE_NOT_COMPILED)
        return INFINITY;

    const FlowFunction *function = flow_function_of(graph, place->block);
    guint32 end = function->first_block + function->blocks;
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(guint32));
    for (guint32 block = function->first_block; block < end; block++)
        g_array_append_vals(lines, flow_lines(graph, block), flow_block(graph, block)->n_lines);

    numbers_make_set(lines);
    return lines->len;
}

/* SASTFuzz, Heuristic 1 (SAST-tool consensus): the share of the tools that flag the function. */
static double tool_consensus(const FunctionFindings *findings, size_t tools)
{
    return (double)g_hash_table_size(findings->tools) / tools;
}

/* SASTFuzz, Heuristic 2 (SAST-flag density): the share of the function's lines that are flagged.
 * We cap it at 1, since a flagged line need not have made code. */
static double flag_density(const FunctionFindings *findings, double lines_of_code)
{
    return MIN(g_hash_table_size(findings->lines) / lines_of_code, 1);
}

/* NaN when the table does not name the function. */
static double predicted_probability(const Predictions *predictions, const Place *place)
{
    gssize row =
        function_index_find(predictions->all.index, place->file, place->function, place->line);
    if (row < 0)
        return NAN;

    return g_array_index(predictions->all.rows, Prediction, row).probability;
}

/* SASTFuzz, section 3.1.3. The paper settles on consensus alone (section 4.2.1). We can also mix in
 * the density, as its authors' code does, or take a model's prediction in location of both. */
static double vulnerability_score(const FlowGraph *graph, const Place *place,
                                  const FunctionFindings *findings, const Scoring *scoring,
                                  size_t tools)
{
    if (scoring->predictions) {
        double probability = predicted_probability(scoring->predictions, place);
        if (!isnan(probability))
            return probability;
    }

    double consensus = tool_consensus(findings, tools);
    double density = 0;
    if (scoring->density_weight > 0)
        density = flag_density(findings, code_lines(graph, place));
    return (1 - scoring->density_weight) * consensus + scoring->density_weight * density;
}

static void score_function(const FlowGraph *graph, const FunctionFindings *findings,
                           const Scoring *scoring, size_t tools)
{
    g_autofree void **places = g_hash_table_get_keys_as_array(findings->places, NULL);

    for (size_t i = 0; places[i]; i++) {
        Place *place = places[i];
        double score = vulnerability_score(graph, place, findings, scoring, tools);
        place->score = fmax(place->score, score);
    }
}

static void score_functions(const FlowGraph *graph, GHashTable *by_function, const Scoring *scoring,
                            size_t tools)
{
    GHashTableIter iter;
    void *findings;

    g_hash_table_iter_init(&iter, by_function);
    while (g_hash_table_iter_next(&iter, NULL, &findings))
        score_function(graph, findings, scoring, tools);
}

bool places_from_findings(Places *places, const char *path, const Scoring *scoring, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "line", error);
    if (!table)
        return false;

    int columns[N_REQUIRED];
    if (!table_require(table, "file line", columns, error))
        return false;
    if (table_column(table, "score") >= 0)
        return places_load(places, path, error);

    g_autoptr(GHashTable) by_function = string_map_new((GDestroyNotify)function_findings_free);
    g_autoptr(GHashTable) tools = string_map_new(NULL);
    while (table_next(table, error)) {
        double line;
        if (!table_amount(table, columns[LINE], &line, error))
            return false;

        const char *tool = table_text(table, table_column(table, "tool"));
        g_hash_table_add(tools, g_ascii_strdown(tool, -1));

        Location location = {.file = table_text(table, columns[FILE_NAME]),
                             .function = table_text(table, table_column(table, "function")),
                             .line = CLAMP(line, 1, G_MAXINT),
                             .block = ANY_BLOCK};
        g_autoptr(GPtrArray) added = places_add(places, location, 0);
        for (guint i = 0; i < added->len; i++)
            add_finding(by_function, added->pdata[i], tool, location.line);
    }

    size_t tools_run = MAX(scoring->tools, g_hash_table_size(tools));
    score_functions(places->graph, by_function, scoring, tools_run);
    return !table_failed(table);
}

static void add_spots(Places *places, const Focus *focus)
{
    for (guint i = 0; i < focus->spots->len; i++) {
        const Spot *spot = focus_spot(focus, i);
        Location location = {.file = spot->file,
                             .function = spot->function,
                             .line = spot->kind == SPOT_RANKED ? 0 : spot->first_line,
                             .block = ANY_BLOCK};
        g_ptr_array_unref(places_add(places, location, spot->score));
    }
}

void places_from_predictions(Places *places, const Predictions *predictions)
{
    g_autoptr(Focus) focus = focus_new(NULL);
    focus_add_predictions(focus, predictions);
    add_spots(places, focus);
}

bool places_from_crashes(Places *places, const char *path, GError **error)
{
    g_autoptr(Focus) focus = focus_new(NULL);
    if (!focus_add_crashes(focus, path, error))
        return false;

    add_spots(places, focus);
    return true;
}
