#include "cli/vppredict/ranking.h"

#include "base/json.h"
#include "base/table.h"
#include "program/function_index.h"

#include <math.h>
#include <string.h>

#define RULE_ID "likely-vulnerable-function"

static const RowName *name_at(const Ranking *ranking, size_t rank)
{
    return &g_array_index(ranking->dataset->names, RowName, ranking->order[rank]);
}

static double probability_at(const Ranking *ranking, size_t rank)
{
    return ranking->probabilities[ranking->order[rank]];
}

GString *ranking_csv(const Ranking *ranking)
{
    const Dataset *dataset = ranking->dataset;
    GString *out = g_string_new(NULL);
    table_put_header(out, "subject file function line prob_vuln flagged");
    for (size_t rank = 0; rank < dataset->rows; rank++) {
        table_put_text(out, dataset->subjects->pdata[g_array_index(dataset->subject_of, guint32,
                                                                   ranking->order[rank])]);
        table_put_text(out, name_at(ranking, rank)->file);
        table_put_text(out, name_at(ranking, rank)->function);
        table_put_number(out, name_at(ranking, rank)->line);
        table_put_number(out, probability_at(ranking, rank));
        table_put_number(out, rank < ranking->flagged);
        table_end_row(out);
    }
    return out;
}

static json_t *sarif_result(const Ranking *ranking, size_t rank)
{
    const RowName *name = name_at(ranking, rank);
    g_autofree char *uri = g_uri_escape_string(name->file, "/", false);
    g_autofree char *message = g_strdup_printf(
        "%s ranks %zu of %zu by the chance that it is vulnerable (%.2f).", name->function, rank + 1,
        ranking->dataset->rows, probability_at(ranking, rank));
    json_t *region = name->line >= 1
                         ? json_pack("{so}", "startLine", json_from_number(floor(name->line)))
                         : NULL;
    return json_pack("{ss ss sf s{so} s[{s{s{ssss}so*} s[{soss}]}]}", "ruleId", RULE_ID, "level",
                     "note", "rank", 100 * probability_at(ranking, rank), "message", "text",
                     json_from_text(message), "locations", "physicalLocation", "artifactLocation",
                     "uri", uri, "uriBaseId", "%SRCROOT%", "region", region, "logicalLocations",
                     "name", json_from_text(name->function), "kind", "function");
}

/* Results are written one by one, since a tree of them all would take many times their text. */
GString *ranking_sarif(const Ranking *ranking)
{
    GString *out = g_string_new(
        "{\"version\": \"2.1.0\", \"runs\": [{\"tool\": {\"driver\": {\"name\": \"greenfuzz\", "
        "\"version\": \"" GREENFUZZ_VERSION "\", \"rules\": [{\"id\": \"" RULE_ID
        "\", \"shortDescription\": {\"text\": "
        "\"This function resembles those in which fuzzers found bugs.\"}}]}},\n\"results\": [");
    for (size_t rank = 0; rank < ranking->flagged; rank++) {
        g_autoptr(json_t) result = sarif_result(ranking, rank);
        g_autofree char *text = json_dumps(result, JSON_REAL_PRECISION(8));
        g_string_append_printf(out, "%s\n%s", rank ? "," : "", text);
    }
    return g_string_append(out, "]}]}\n");
}

/* AFL++ sees a C++ function by its mangled name, which holds each part after its length. */
static char *allowlist_pattern(const char *function)
{
    g_autofree char *plain = function_plain_name(function);
    if (!strpbrk(function, ":("))
        return g_strcanon(g_steal_pointer(&plain), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_",
                          '?');
    g_auto(GStrv) parts = g_strsplit(plain, "::", -1);
    GString *pattern = g_string_new("_Z*");
    for (char **part = parts; *part; part++)
        if (!g_str_has_prefix(*part, "operator") && **part != '~' &&
            (part == parts || !g_str_equal(part[-1], *part)))
            g_string_append_printf(
                pattern, "%zu%s*", strlen(*part),
                g_strcanon(*part, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '?'));
    return g_string_free(pattern, false);
}

GString *ranking_allowlist(const Ranking *ranking)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GHashTable) listed = string_map_new(NULL);
    for (size_t rank = 0; rank < ranking->flagged; rank++) {
        char *pattern = allowlist_pattern(name_at(ranking, rank)->function);
        if (g_hash_table_add(listed, pattern))
            g_string_append_printf(out, "fun: %s\n", pattern);
    }
    return out;
}

Grid *ranking_grid(const Ranking *ranking, size_t count)
{
    Grid *grid = grid_new(">rank|>risk|<function|<where|<why");
    for (size_t rank = 0; rank < MIN(count, ranking->dataset->rows); rank++) {
        const RowName *name = name_at(ranking, rank);
        grid_add(grid, "%zu", rank + 1);
        grid_add(grid, "%.2f", probability_at(ranking, rank));
        grid_add(grid, "%s", name->function);
        if (isnan(name->line))
            grid_add(grid, "%s", name->file);
        else
            grid_add(grid, "%s:%.0f", name->file, name->line);
        grid_add(grid, "%s",
                 rank < ranking->reasons->len ? (char *)ranking->reasons->pdata[rank] : "");
    }
    return grid;
}
