#include "cli/vppredict/outputs.h"

#include "base/table.h"
#include "predict/advice/allowlist.h"
#include "predict/advice/reasons.h"
#include "predict/advice/repository.h"
#include "report/sarif.h"

static const SarifRule rule = {
    .id = "likely-vulnerable-function",
    .title = "This function resembles those in which fuzzers found bugs.",
    .description = "A model ranks a project's functions by their size, their operations on memory "
                   "and their place in the call graph. Most flagged functions hold no bug.",
    .help = "Review the function, or make sure that a fuzz harness reaches it.",
    .level = "note",
};

#define CSV_COLUMNS "subject file function line prob_vuln flagged"

GString *outputs_csv(const Ranking *ranking)
{
    const Dataset *dataset = ranking->facts->dataset;
    GString *out = g_string_new(NULL);
    table_put_header(out, ranking->reach ? CSV_COLUMNS " reached" : CSV_COLUMNS);

    for (guint i = 0; i < ranking->order->len; i++) {
        guint32 row = g_array_index(ranking->order, guint32, i);
        const RowName *name = facts_name(ranking->facts, row);

        table_put_text(out, dataset->subjects->pdata[dataset_subject(dataset, row)]);
        table_put_text(out, name->file);
        table_put_text(out, name->function);
        table_put_number(out, name->line);
        table_put_number(out, ranking->probabilities[row]);
        table_put_number(out, ranking->is_flagged[row]);
        if (ranking->reach)
            table_put_number(out, ranking->reach[row] == REACH_RUN);
        table_end_row(out);
    }
    return out;
}

static char *result_message(const Ranking *ranking, guint32 row, const char *reason)
{
    GString *message = g_string_new(facts_name(ranking->facts, row)->function);
    g_string_append_printf(message, " has a risk of %.2f", ranking->probabilities[row]);
    if (*reason)
        g_string_append_printf(message, ": %s", reason);
    g_string_append_c(message, '.');

    if (ranking->reach && ranking->reach[row] != REACH_RUN)
        g_string_append(message, " Fuzzing has not reached it.");
    return g_string_free(message, false);
}

/* `paths` maps the table's files to a repository's, and may be NULL. */
static void add_result(GString *out, const Ranking *ranking, guint32 row, const char *reason,
                       GHashTable *paths)
{
    const RowName *name = facts_name(ranking->facts, row);
    const char *path = paths ? g_hash_table_lookup(paths, name->file) : NULL;
    g_autofree char *identity = g_strconcat(name->file, ":", name->function, NULL);
    g_autofree char *message = result_message(ranking, row, reason);

    SarifResult result = {
        .message = message,
        .function = name->function,
        .file = path ? path : name->file,
        .line = facts_line_number(name->line),
        .end_line = facts_line_number(name->end_line),
        .identity = identity,
        .rank = 100 * ranking->probabilities[row],
    };
    sarif_add(out, &rule, &result);
}

/* Without --repo, this folder need not be in a repository, and `paths` may stay NULL. */
static bool find_paths(const Facts *facts, const char *repo, GHashTable **paths, GError **error)
{
    if (!repo) {
        *paths = repository_paths(facts, ".", NULL);
        return true;
    }

    *paths = repository_paths(facts, repo, error);
    if (!*paths)
        return false;
    if (g_hash_table_size(*paths) == 0)
        return fail(error, "%s: holds no file of the table; name the project with --repo", repo);
    return true;
}

GString *outputs_sarif(Cli *cli, const Ranking *ranking, const char *repo, GError **error)
{
    g_autoptr(GHashTable) paths = NULL;
    if (!find_paths(ranking->facts, repo, &paths, error))
        return NULL;

    g_autoptr(GArray) flagged = ranking_rows(ranking, ROWS_FLAGGED);
    if (flagged->len > SARIF_MAX_RESULTS)
        warning_add(cli->warnings,
                    "the SARIF holds the first %d of %u flagged functions, as GitHub keeps no more",
                    SARIF_MAX_RESULTS, flagged->len);

    const guint32 *rows = (guint32 *)flagged->data;
    size_t count = MIN(flagged->len, SARIF_MAX_RESULTS);
    g_autoptr(GPtrArray) reasons = reasons_find(ranking->model, ranking->facts, rows, count);

    GString *out = sarif_begin(&rule, 1);
    for (size_t i = 0; i < count; i++)
        add_result(out, ranking, rows[i], reasons->pdata[i], paths);
    return sarif_finish(out);
}

GString *outputs_allowlist(Cli *cli, const Ranking *ranking, GError **error)
{
    g_autoptr(GArray) flagged = ranking_rows(ranking, ROWS_FLAGGED);
    if (!flagged->len)
        return fail_null(error, "no function is flagged, and AFL++ takes an empty allowlist to "
                                "mean all; lower the cutoff");

    size_t added_callers;
    GString *list =
        allowlist_write(ranking->facts, (guint32 *)flagged->data, flagged->len, &added_callers);

    if (added_callers)
        cli_note(cli,
                 "Callers that the allowlist adds, since flagged code may be inlined there: %zu",
                 added_callers);
    if (!facts_have_links(ranking->facts))
        cli_note(cli, "AFL++ misses a function that is inlined; compile with -fno-inline, or "
                      "extract the table again");
    return list;
}
