#include "advice/allowlist.h"
#include "advice/coverage.h"
#include "advice/repository.h"
#include "cli/vppredict/loading.h"
#include "cli/vppredict/outputs.h"
#include "cli/vppredict/summary.h"
#include "program/predictions.h"
#include "report/sarif.h"

#include <string.h>

typedef enum {
    FORMAT_CSV,
    FORMAT_SARIF,
    FORMAT_ALLOWLIST
} Format;

static const char *const default_outputs[] = {"predictions.csv", "predictions.sarif",
                                              "allowlist.txt"};

typedef struct {
    char *model, *cutoff, *top, *recall, *format, *html, *diff, *repo;
    GStrv coverage;
    gboolean per_line;
} Options;

static bool parse_options(Cli *cli, Options *o, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_TEXT(
            "model", &o->model, "FILE",
            "A model, or a bundled one's name (default: model.json if present, else 'default')"),
        OPTION_TEXT("cutoff", &o->cutoff, "P",
                    "Flag functions with at least this probability (default: 0.3)"),
        OPTION_TEXT("top", &o->top, "20%",
                    "Flag this share, or this number, of the functions instead"),
        OPTION_TEXT("recall", &o->recall, "0.9",
                    "Or use the cutoff that reached this recall on held-out data"),
        OPTION_LIST(
            "coverage", &o->coverage, "PATH",
            "Say what fuzzing reaches, from a campaign, a fleet, llvm-cov's JSON or an lcov "
            "file; may repeat"),
        OPTION_FLAG("per-line", &o->per_line, "Order by the risk for each line to be read"),
        OPTION_TEXT("diff", &o->diff, "BASE..HEAD", "Keep the functions that this change touches"),
        OPTION_TEXT("repo", &o->repo, "DIR",
                    "The git checkout, for --diff and for paths in SARIF (default: this folder)"),
        OPTION_TEXT("format", &o->format, "KIND",
                    "csv, sarif, or allowlist for AFL_LLVM_ALLOWLIST (default: csv)"),
        OPTION_TEXT("html", &o->html, "FILE", "Write a page with a sortable ranking"),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = options,
                     .output_help = "Write here (default: predictions.csv, predictions.sarif or "
                                    "allowlist.txt)",
                     .max_operands = 1};

    if (!cli_parse(cli, &syntax, error) || !cli_share("--cutoff", o->cutoff, &(double){0}, error))
        return false;
    return !!o->cutoff + !!o->top + !!o->recall <= 1 ||
           misuse(error, "give only one of --cutoff, --top and --recall");
}

static bool flag_top(const char *top, Ranking *ranking, GError **error)
{
    size_t count = 0;
    double share = 0;
    bool is_count = !strpbrk(top, "%.");
    if (!(is_count ? cli_count("--top", top, 1, G_MAXUINT32, &count, error)
                   : cli_share("--top", top, &share, error)))
        return false;

    ranking_flag_first(ranking,
                       is_count ? count : (size_t)ceil(share * ranking->order->len - 1e-9));
    return true;
}

static bool find_recall_cutoff(Cli *cli, const char *recall, const Model *model, double *cutoff,
                               GError **error)
{
    double share = 0;
    const GArray *cutoffs = model->recall_cutoffs;
    if (!cli_share("--recall", recall, &share, error))
        return false;
    if (!cutoffs->len)
        return fail(error, "--recall: the model holds no cutoffs from held-out data; use --cutoff");

    *cutoff = g_array_index(cutoffs, float, (size_t)MAX(ceil(share * cutoffs->len - 1e-9), 1) - 1);
    bool by_subject = g_str_equal(json_text_at(model->provenance, "cv"), "subject");
    cli_say(cli, "The cutoff %.3f found %.0f%% of the vulnerable functions in held-out %s", *cutoff,
            100 * share,
            by_subject ? "projects" : "folds of the same projects; a new project may get less");
    return true;
}

static bool flag(Cli *cli, const Options *o, Ranking *ranking, GError **error)
{
    if (o->top)
        return flag_top(o->top, ranking, error);

    double cutoff = DEFAULT_CUTOFF;
    if (!cli_share("--cutoff", o->cutoff, &cutoff, error) ||
        (o->recall && !find_recall_cutoff(cli, o->recall, ranking->model, &cutoff, error)))
        return false;

    ranking_flag_from(ranking, cutoff);
    return true;
}

static bool keep_changed(Cli *cli, const Options *o, Ranking *ranking, GError **error)
{
    g_autoptr(GPtrArray) strangers = strings_new();
    g_autofree bool *is_changed =
        repository_changes(ranking->facts, o->repo ? o->repo : ".", o->diff, strangers, error);
    if (!is_changed)
        return false;

    ranking_keep(ranking, is_changed);
    if (ranking->order->len)
        cli_say(cli, "Functions of the table that %s changes: %u", o->diff, ranking->order->len);
    else
        warning_add(cli->warnings, "--diff %s: changes no function of the table", o->diff);

    g_autofree char *names = strings_summary(strangers, 3);
    if (strangers->len)
        warning_add(
            cli->warnings,
            "--diff %s: changed, but not in the table: %s; was it extracted after the change?",
            o->diff, names);
    return true;
}

static bool add_coverage(Cli *cli, GStrv paths, Ranking *ranking, GError **error)
{
    ranking->is_reached = g_new0(bool, ranking->facts->dataset->rows);

    for (; *paths; paths++) {
        CoverageMatch match;
        if (!coverage_join(ranking->facts, *paths, ranking->is_reached, &match, cli->warnings,
                           error))
            return false;

        cli_say(cli, "Read %s: %zu of the %zu %s that it reached match the table (%.0f%%)", *paths,
                match.matched, match.reached, match.counts_files ? "files" : "functions",
                100.0 * match.matched / MAX(match.reached, 1));
    }
    return true;
}

static GString *make_sarif(Cli *cli, const Options *o, const Ranking *ranking, size_t flagged,
                           GError **error)
{
    /* Without --repo, this folder need not be in a repository. */
    g_autoptr(GHashTable) paths =
        repository_paths(ranking->facts, o->repo ? o->repo : ".", o->repo ? error : NULL);
    if (o->repo && !paths)
        return NULL;
    if (o->repo && !g_hash_table_size(paths))
        return fail_null(error, "%s: holds no file of the table; name the project with --repo",
                         o->repo);

    if (flagged > SARIF_MAX_RESULTS)
        warning_add(
            cli->warnings,
            "the SARIF holds the first %d of %zu flagged functions, as GitHub keeps no more",
            SARIF_MAX_RESULTS, flagged);
    return ranking_sarif(ranking, paths);
}

static GString *make_allowlist(Cli *cli, const Ranking *ranking, const GArray *flagged,
                               GError **error)
{
    if (!flagged->len)
        return fail_null(error, "no function is flagged, and AFL++ takes an empty allowlist to "
                                "mean all; lower the cutoff");

    size_t hosts;
    GString *list = allowlist_write(ranking->facts, (guint32 *)flagged->data, flagged->len, &hosts);
    if (hosts)
        cli_say(cli,
                "Callers that the allowlist adds, since flagged code may be inlined there: %zu",
                hosts);
    if (!facts_have_links(ranking->facts))
        cli_say(cli, "AFL++ misses a function that is inlined; compile with -fno-inline, or "
                     "extract the table again");
    return list;
}

static bool write_outputs(Cli *cli, const Options *o, Format format, const Ranking *ranking,
                          GError **error)
{
    const char *table = cli->operands->pdata[0];
    g_autoptr(GArray) flagged = ranking_rows(ranking, ROWS_FLAGGED);
    cli_say(cli, "Read %s: flagged %u of %u functions (%.0f%%)", table, flagged->len,
            ranking->order->len, 100.0 * flagged->len / MAX(ranking->order->len, 1));
    summary_show(cli, ranking, o->per_line);

    GString *content;
    if (format == FORMAT_SARIF)
        content = make_sarif(cli, o, ranking, flagged->len, error);
    else if (format == FORMAT_ALLOWLIST)
        content = make_allowlist(cli, ranking, flagged, error);
    else
        content = ranking_csv(ranking);
    if (!content)
        return false;

    if (o->html && !cli_write(cli, o->html, summary_page(ranking, table, o->per_line), error)) {
        g_string_free(content, true);
        return false;
    }
    return cli_write(cli, cli->output ? cli->output : default_outputs[format], content, error);
}

static bool run(Cli *cli, GError **error)
{
    Options o = {0};
    size_t format = FORMAT_CSV;
    if (!parse_options(cli, &o, error) ||
        !cli_choice("--format", o.format, "csv sarif allowlist", &format, error))
        return false;
    if (!cli->operands->len)
        strings_add(cli->operands, "features.csv");

    g_auto(Loaded) loaded = {0};
    if (!loaded_read(&loaded, cli, o.model, error))
        return false;

    /* The whole project is scored before --diff, since a model compares functions within it. */
    g_autoptr(Ranking) ranking = ranking_new(loaded.model, loaded.facts, cli->jobs);
    if (o.per_line)
        ranking_order_per_line(ranking);
    if (o.diff && !keep_changed(cli, &o, ranking, error))
        return false;
    if (o.coverage && !add_coverage(cli, o.coverage, ranking, error))
        return false;

    return flag(cli, &o, ranking, error) && write_outputs(cli, &o, format, ranking, error);
}

int main(int argc, char **argv)
{
    static const Command command = {NULL, "[TABLE]",
                                    "Rank the functions of a table (default: features.csv) by the "
                                    "chance that they are vulnerable.",
                                    "vppredict --cutoff 0.3", run};
    return cli_main("vppredict", NULL, &command, 1, argc, argv);
}
