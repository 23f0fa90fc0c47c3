#include "cli/cli.h"
#include "cli/vppredict/ranking.h"
#include "features/catalogue.h"
#include "learn/explain.h"
#include "program/predictions.h"
#include "report/page.h"
#include "stats/summary.h"

#include <string.h>

#define SHOWN 10
#define ON_PAGE 5000
#define EXPLAINED_ON_PAGE 500
#define REASONS 3

typedef struct {
    char *model, *cutoff, *top, *recall, *format, *html;
} Options;

static const struct {
    const char *output;
    GString *(*write)(const Ranking *ranking);
} formats[] = {{"predictions.csv", ranking_csv},
               {"predictions.sarif", ranking_sarif},
               {"allowlist.txt", ranking_allowlist}};

static Model *load_model(Cli *cli, const char *given, GError **error)
{
    const char *name = given                                           ? given
                       : g_file_test("model.json", G_FILE_TEST_EXISTS) ? "model.json"
                                                                       : "default";
    bool is_file = (given || !g_str_equal(name, "default")) &&
                   (strpbrk(name, "./") || g_file_test(name, G_FILE_TEST_IS_REGULAR));
    g_autofree char *folder = bundled_path("models");
    g_autofree char *path =
        is_file ? g_strdup(name) : g_strconcat(folder, "/", name, ".json.gz", NULL);
    if (!is_file && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(GPtrArray) paths = folder_glob(folder, "*.json.gz");
        g_autoptr(GPtrArray) names = strings_new();
        for (guint i = 0; i < paths->len; i++)
            strings_add(names, g_strdelimit((char *)path_name(paths->pdata[i]), ".", '\0'));

        g_autofree char *list = strings_summary(names, names->len);
        g_autofree char *hint = cli_hint(name, names);
        return fail_null(error, "%s: neither a file nor one of the bundled models %s%s", name, list,
                         hint);
    }
    Model *model = model_load(path, error);
    if (model)
        cli_say(cli, "Read %s%s (%s)", is_file ? "" : "the bundled model ", name,
                model->learner->name);
    return model;
}

/* What is missing when this column is, or NULL for one that may well be empty. */
static const char *needed_analyzer(const char *column)
{
    const Feature *feature = feature_named(column);
    if (!feature)
        return column;
    return !feature->tools               ? NULL
           : strchr(feature->tools, ' ') ? "any of the paper's five"
                                         : feature->tools;
}

static bool check_columns(Cli *cli, const Model *model, const Dataset *dataset, const char *table,
                          GError **error)
{
    g_autoptr(GPtrArray) analyzers = g_ptr_array_new();
    for (guint i = 0; i < model->features->len; i++) {
        const char *column = model->features->pdata[i];
        if (!model_uses(model, i))
            continue;
        if (strings_find(dataset->absent, column) >= 0 &&
            (feature_named(column) || !g_str_has_suffix(column, "_lines")))
            return fail(error,
                        "%s: the column '%s', which the model needs, is missing; extract the table "
                        "again, or choose another --model",
                        table, column);
        const char *analyzer = dataset_column_is_empty(dataset, i) ? needed_analyzer(column) : NULL;
        if (analyzer && strings_find(analyzers, analyzer) < 0)
            g_ptr_array_add(analyzers, (char *)analyzer);
    }
    g_autofree char *names = strings_summary(analyzers, analyzers->len);
    if (analyzers->len)
        warning_add(cli->warnings,
                    "%s: the model uses analyzers that did not run: %s. Medians from training "
                    "stand in; add them with vpfeat extract --analyzers or --report",
                    table, names);
    return true;
}

static bool count_flagged(Cli *cli, const Options *o, const Model *model, Ranking *ranking,
                          GError **error)
{
    double cutoff = DEFAULT_CUTOFF, share = 0;
    size_t rows = ranking->dataset->rows;
    if (!cli_share("--cutoff", o->cutoff, &cutoff, error) ||
        !cli_share("--recall", o->recall, &share, error))
        return false;
    if (o->top) {
        bool is_count = !strpbrk(o->top, "%.");
        if (!(is_count ? cli_count("--top", o->top, 1, G_MAXUINT32, &ranking->flagged, error)
                       : cli_share("--top", o->top, &share, error)))
            return false;
        ranking->flagged =
            MIN(rows, is_count ? ranking->flagged : (size_t)ceil(share * rows - 1e-9));
        return true;
    }
    if (o->recall && !model->recall_cutoffs->len)
        return fail(error, "--recall: the model holds no cutoffs from held-out data; use --cutoff");
    if (o->recall) {
        cutoff = g_array_index(model->recall_cutoffs, float,
                               (size_t)MAX(ceil(share * model->recall_cutoffs->len - 1e-9), 1) - 1);
        cli_say(cli, "The cutoff %.3f found %.0f%% of the vulnerable functions in held-out %s",
                cutoff, 100 * share,
                g_str_equal(json_text_at(model->provenance, "cv"), "subject")
                    ? "projects"
                    : "folds of the same projects; a new project may get less");
    }
    while (ranking->flagged < rows &&
           ranking->probabilities[ranking->order[ranking->flagged]] >= cutoff)
        ranking->flagged++;
    return true;
}

static GPtrArray *find_reasons(const Model *model, const Dataset *dataset, const guint32 *rows,
                               size_t count)
{
    size_t width = model->features->len;
    g_autofree double *falls = explain_rows(model, dataset, rows, count);
    g_autofree double *means = g_new(double, width);
    for (size_t feature = 0; feature < width; feature++)
        means[feature] = dataset_column_mean(dataset, feature);
    GPtrArray *reasons = strings_new();
    for (size_t i = 0; i < count; i++) {
        g_autofree guint32 *order = doubles_ranking(falls + i * width, width);
        GString *text = g_string_new(NULL);
        for (size_t j = 0; j < MIN(REASONS, width) && falls[i * width + order[j]] > 0; j++) {
            float value = dataset_column(dataset, order[j])[rows[i]];
            g_string_append_printf(text, "%s%s %s", j ? ", " : "",
                                   isnan(value)              ? "no"
                                   : value > means[order[j]] ? "high"
                                                             : "low",
                                   (char *)model->features->pdata[order[j]]);
        }
        g_ptr_array_add(reasons, g_string_free(text, false));
    }
    return reasons;
}

static GString *make_page(const Ranking *ranking, const char *table)
{
    GString *page = page_new("Where the bugs probably are");
    page_paragraph(page,
                   "Of the %zu functions in %s, the top %zu are flagged. Risk orders functions, "
                   "and assumes that half are "
                   "vulnerable: most flagged functions hold no bug. Click a header to sort.",
                   ranking->dataset->rows, table, ranking->flagged);
    if (ranking->dataset->rows > ON_PAGE)
        page_paragraph(page, "This page shows the top %d.", ON_PAGE);
    g_autoptr(Grid) grid = ranking_grid(ranking, ON_PAGE);
    page_table(page, grid);
    return page_finish(page);
}

static bool predict(Cli *cli, const Options *o, size_t format, const Model *model, Dataset *dataset,
                    GError **error)
{
    const char *table = cli->operands->pdata[0];
    model_prepare(model, dataset);
    g_autofree double *probabilities = model_score(model, dataset, cli->jobs);
    /* Flags are set on the numbers as they are written. */
    for (size_t row = 0; row < dataset->rows; row++)
        probabilities[row] = round(probabilities[row] * 1e8) / 1e8;
    g_autofree guint32 *order = doubles_ranking(probabilities, dataset->rows);
    g_autoptr(GPtrArray) reasons = find_reasons(
        model, dataset, order, MIN(dataset->rows, o->html ? EXPLAINED_ON_PAGE : SHOWN));
    Ranking ranking = {dataset, probabilities, order, 0, reasons};
    if (!count_flagged(cli, o, model, &ranking, error))
        return false;
    if (!ranking.flagged && formats[format].write == ranking_allowlist)
        return fail(error, "no function is flagged, and AFL++ takes an empty allowlist to mean "
                           "all; lower the cutoff");
    cli_say(cli, "Read %s: flagged %zu of %zu functions (%.0f%%). The riskiest:", table,
            ranking.flagged, dataset->rows, 100.0 * ranking.flagged / dataset->rows);
    g_autoptr(Grid) grid = ranking_grid(&ranking, SHOWN);
    cli_show(cli, grid);
    return (!o->html || cli_write(cli, o->html, make_page(&ranking, table), error)) &&
           cli_write(cli, cli->output, formats[format].write(&ranking), error);
}

static bool run(Cli *cli, GError **error)
{
    Options o = {0};
    const GOptionEntry options[] = {
        OPTION_TEXT(
            "model", &o.model, "FILE",
            "A model, or a bundled one's name (default: model.json if present, else 'default')"),
        OPTION_TEXT("cutoff", &o.cutoff, "P",
                    "Flag functions with at least this probability (default: 0.3)"),
        OPTION_TEXT("top", &o.top, "20%",
                    "Flag this share, or this number, of the functions instead"),
        OPTION_TEXT("recall", &o.recall, "0.9",
                    "Or use the cutoff that reached this recall on held-out data"),
        OPTION_TEXT("format", &o.format, "KIND",
                    "csv, sarif, or allowlist for AFL_LLVM_ALLOWLIST (default: csv)"),
        OPTION_TEXT("html", &o.html, "FILE", "Write a page with a sortable ranking"),
        G_OPTION_ENTRY_NULL};
    size_t format = 0;
    if (!cli_parse(
            cli,
            &(Syntax){
                options,
                .output_help =
                    "Write here (default: predictions.csv, predictions.sarif or allowlist.txt)",
                .max_operands = 1},
            error) ||
        !cli_choice("--format", o.format, "csv sarif allowlist", &format, error) ||
        !cli_share("--cutoff", o.cutoff, &(double){0}, error))
        return false;
    if (!!o.cutoff + !!o.top + !!o.recall > 1)
        return misuse(error, "give only one of --cutoff, --top and --recall");
    cli->output = cli->output ? cli->output : formats[format].output;
    if (!cli->operands->len)
        strings_add(cli->operands, "features.csv");
    g_autoptr(Model) model = load_model(cli, o.model, error);
    g_autoptr(Dataset) dataset =
        model ? dataset_load(cli->operands, model->features, false, error) : NULL;
    return dataset && check_columns(cli, model, dataset, cli->operands->pdata[0], error) &&
           predict(cli, &o, format, model, dataset, error);
}

int main(int argc, char **argv)
{
    static const Command command = {NULL, "[TABLE]",
                                    "Rank the functions of a table (default: features.csv) by the "
                                    "chance that they are vulnerable.",
                                    "vppredict --cutoff 0.3", run};
    return cli_main("vppredict", NULL, &command, 1, argc, argv);
}
