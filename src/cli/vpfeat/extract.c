/* vpfeat extract and vpfeat findings, which share their options and differ in what they write. */
#include "cli/vpfeat/commands.h"
#include "cli/vpfeat/summary.h"
#include "predict/features/analyzed_project.h"
#include "predict/features/analyzers.h"
#include "predict/features/feature_table.h"

#define DEFAULT_TIMEOUT_S 120

typedef struct {
    char *database, *analyzers, *subject, *cache, *timeout;
    GStrv reports, entries, exclude, include, ignored_rules;
    gboolean include_all, no_database, no_cache;
} Options;

static bool parse_options(Cli *cli, Options *options, const char *default_output,
                          const char *output_help, GError **error)
{
    const GOptionEntry entries[] = {
        {
            .long_name = "build-dir",
            .short_name = 'p',
            .arg = G_OPTION_ARG_FILENAME,
            .arg_data = &options->database,
            .description = "Where compile_commands.json is (default: in DIR or a folder of it)",
            .arg_description = "BUILD_DIR",
        },
        OPTION_FLAG("no-database", &options->no_database,
                    "Guess compiler flags even if there is a compile_commands.json"),
        OPTION_LIST("report", &options->reports, "PATH",
                    "Read an analyzer's report, or a folder of them; may repeat"),
        OPTION_TEXT(
            "analyzers", &options->analyzers, "LIST",
            "Run flawfinder, cppcheck, clang, all or none (default: flawfinder if installed)"),
        OPTION_LIST("ignore-rule", &options->ignored_rules, "ID",
                    "Drop the findings of this rule; may repeat"),
        OPTION_LIST("entry", &options->entries, "FUNCTION",
                    "Count reachability from here (default: LLVMFuzzerTestOneInput, else main); "
                    "may repeat"),
        OPTION_LIST("exclude", &options->exclude, "GLOB",
                    "Leave out these files or folders; may repeat"),
        OPTION_LIST(
            "include", &options->include, "GLOB",
            "Keep these although they look like tests, examples or vendored code; may repeat"),
        OPTION_FLAG("include-all", &options->include_all,
                    "Keep all tests, examples and vendored code"),
        OPTION_TEXT("subject", &options->subject, "NAME",
                    "The project's name in the table (default: the folder's)"),
        OPTION_TEXT("timeout", &options->timeout, "DURATION",
                    "Give up on parsing or analyzing one file after this long (default: 2m)"),
        OPTION_TEXT("cache", &options->cache, "DIR",
                    "Keep results between runs here (default: ~/.cache/greenfuzz)"),
        OPTION_FLAG("no-cache", &options->no_cache, "Neither read nor write the cache"),
        G_OPTION_ENTRY_NULL,
    };

    Syntax syntax = {
        .options = entries,
        .default_output = default_output,
        .output_help = output_help,
        .min_operands = 1,
        .max_operands = 1,
        .takes_passed_on = true,
    };
    return cli_parse(cli, &syntax, error);
}

/* NULL for no cache. */
static char *choose_cache_folder(const Options *options)
{
    if (options->no_cache)
        return NULL;
    if (options->cache)
        return g_strdup(options->cache);
    return g_build_filename(g_get_user_cache_dir(), "greenfuzz", NULL);
}

static AnalyzedProject *load_project(Cli *cli, const Options *options, GError **error)
{
    g_autoptr(GPtrArray) analyzers = analyzers_choose(options->analyzers, error);
    if (!analyzers)
        return NULL;

    double timeout_s = DEFAULT_TIMEOUT_S;
    if (!cli_duration("--timeout", options->timeout, &timeout_s, error))
        return NULL;

    g_autofree char *cache_folder = choose_cache_folder(options);
    SelectionRules selection = {
        .exclude = options->exclude,
        .include = options->include,
        .include_all = options->include_all,
    };
    ProjectOptions project_options = {
        .folder = cli->operands->pdata[0],
        .database = options->database,
        .no_database = options->no_database,
        .compiler_flags = cli->passed_on,
        .selection = selection,
        .cache_folder = cache_folder,
        .jobs = cli->jobs,
        .timeout_s = timeout_s,
    };
    AnalysisOptions analysis_options = {
        .analyzers = analyzers,
        .analyzers_are_default = !options->analyzers,
        .reports = options->reports,
        .ignored_rules = options->ignored_rules,
    };

    return analyzed_project_load(&project_options, &analysis_options, cli->warnings, error);
}

bool run_extract(Cli *cli, GError **error)
{
    Options options = {0};
    if (!parse_options(cli, &options, "features.csv",
                       "Write the table here (default: features.csv)", error))
        return false;

    g_autoptr(AnalyzedProject) analyzed = load_project(cli, &options, error);
    if (!analyzed)
        return false;
    const Project *project = analyzed->project;
    summary_project(cli, project, cli->operands->pdata[0]);

    g_autoptr(Evidence) evidence =
        evidence_new(project->functions, analyzed->analysis, options.entries, error);
    if (!evidence)
        return false;

    summary_functions(cli, project, cli->operands->pdata[0]);
    summary_findings(cli, analyzed->analysis);
    summary_reachability(cli, evidence);

    const char *subject = options.subject ? options.subject : path_name(project->root);
    return cli_write(cli, cli->output, feature_table(evidence, subject), error);
}

bool run_findings(Cli *cli, GError **error)
{
    Options options = {0};
    if (!parse_options(cli, &options, "findings.csv", "Write the list here (default: findings.csv)",
                       error))
        return false;

    g_autoptr(AnalyzedProject) analyzed = load_project(cli, &options, error);
    if (!analyzed)
        return false;
    if (analyzed->analysis->tallies->len == 0)
        return fail(error, "no analyzer ran and no report was given; pass --analyzers or --report");

    summary_project(cli, analyzed->project, cli->operands->pdata[0]);
    summary_findings(cli, analyzed->analysis);
    return cli_write(cli, cli->output, analysis_table(analyzed->analysis), error);
}
