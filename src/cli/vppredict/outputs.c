#include "cli/vppredict/outputs.h"

#include "advice/reasons.h"
#include "base/table.h"
#include "report/sarif.h"

static const SarifRule rule = {
    .id = "likely-vulnerable-function",
    .title = "This function resembles those in which fuzzers found bugs.",
    .description = "A model ranks a project's functions by their size, their operations on memory "
                   "and their place in the call graph. Most flagged functions hold no bug.",
    .help = "Review the function, or make sure that a fuzz harness reaches it.",
    .level = "note"};

GString *ranking_csv(const Ranking *ranking)
{
    const Dataset *dataset = ranking->facts->dataset;
    GString *out = g_string_new(NULL);
    table_put_header(out, ranking->is_reached
                              ? "subject file function line prob_vuln flagged reached"
                              : "subject file function line prob_vuln flagged");

    for (guint i = 0; i < ranking->order->len; i++) {
        guint32 row = g_array_index(ranking->order, guint32, i);
        const RowName *name = facts_name(ranking->facts, row);

        table_put_text(out,
                       dataset->subjects->pdata[g_array_index(dataset->subject_of, guint32, row)]);
        table_put_text(out, name->file);
        table_put_text(out, name->function);
        table_put_number(out, name->line);
        table_put_number(out, ranking->probabilities[row]);
        table_put_number(out, ranking->is_flagged[row]);
        if (ranking->is_reached)
            table_put_number(out, ranking->is_reached[row]);
        table_end_row(out);
    }
    return out;
}

static unsigned line_number(double line)
{
    return (unsigned)fmin(fmax(line, 0), G_MAXINT);
}

static void add_result(GString *out, const Ranking *ranking, guint32 row, const char *reason,
                       GHashTable *paths)
{
    const RowName *name = facts_name(ranking->facts, row);
    const char *path = paths ? g_hash_table_lookup(paths, name->file) : NULL;
    bool is_unreached = ranking->is_reached && !ranking->is_reached[row];

    g_autofree char *identity = g_strconcat(name->file, ":", name->function, NULL);
    g_autofree char *message = g_strdup_printf(
        "%s has a risk of %.2f%s%s.%s", name->function, ranking->probabilities[row],
        *reason ? ": " : "", reason, is_unreached ? " Fuzzing has not reached it." : "");
    sarif_add(out, &rule,
              &(SarifResult){.message = message,
                             .function = name->function,
                             .file = path ? path : name->file,
                             .line = line_number(name->line),
                             .end_line = line_number(name->end_line),
                             .identity = identity,
                             .rank = 100 * ranking->probabilities[row]});
}

GString *ranking_sarif(const Ranking *ranking, GHashTable *paths)
{
    g_autoptr(GArray) flagged = ranking_rows(ranking, ROWS_FLAGGED);
    const guint32 *rows = (guint32 *)flagged->data;
    g_autoptr(GPtrArray) reasons =
        reasons_find(ranking->model, ranking->facts, rows, MIN(flagged->len, SARIF_MAX_RESULTS));

    GString *out = sarif_begin(&rule);
    for (guint i = 0; i < reasons->len; i++)
        add_result(out, ranking, rows[i], reasons->pdata[i], paths);
    return sarif_finish(out);
}
