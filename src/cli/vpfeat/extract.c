#include "cli/vpfeat/commands.h"
#include "features/analyzer_runs.h"
#include "features/feature_table.h"

#include <math.h>

#define DEFAULT_TIMEOUT_S 120

typedef struct {
    char *database, *analyzers, *subject, *cache, *timeout;
    GStrv reports, entries, exclude, include, ignored_rules;
    gboolean include_all, no_database, no_cache;
} Options;

static bool parse_options(Cli *cli, Options *o, const char *output, const char *output_help,
                          GError **error)
{
    const GOptionEntry options[] = {
        {"build-dir", 'p', 0, G_OPTION_ARG_FILENAME, &o->database,
         "Where compile_commands.json is (default: in DIR or a folder of it)", "BUILD_DIR"},
        OPTION_FLAG("no-database", &o->no_database,
                    "Guess compiler flags even if there is a compile_commands.json"),
        OPTION_LIST("report", &o->reports, "PATH",
                    "Read an analyzer's report, or a folder of them; may repeat"),
        OPTION_TEXT(
            "analyzers", &o->analyzers, "LIST",
            "Run flawfinder, cppcheck, clang, all or none (default: flawfinder if installed)"),
        OPTION_LIST("ignore-rule", &o->ignored_rules, "ID",
                    "Drop the findings of this rule; may repeat"),
        OPTION_LIST("entry", &o->entries, "FUNCTION",
                    "Count reachability from here (default: LLVMFuzzerTestOneInput, else main); "
                    "may repeat"),
        OPTION_LIST("exclude", &o->exclude, "GLOB", "Leave out these files or folders; may repeat"),
        OPTION_LIST(
            "include", &o->include, "GLOB",
            "Keep these although they look like tests, examples or vendored code; may repeat"),
        OPTION_FLAG("include-all", &o->include_all, "Keep all tests, examples and vendored code"),
        OPTION_TEXT("subject", &o->subject, "NAME",
                    "The project's name in the table (default: the folder's)"),
        OPTION_TEXT("timeout", &o->timeout, "DURATION",
                    "Give up on parsing or analyzing one file after this long (default: 2m)"),
        OPTION_TEXT("cache", &o->cache, "DIR",
                    "Keep results between runs here (default: ~/.cache/greenfuzz)"),
        OPTION_FLAG("no-cache", &o->no_cache, "Neither read nor write the cache"),
        G_OPTION_ENTRY_NULL};
    return cli_parse(cli, &(Syntax){options, NULL, output, output_help, 1, 1, true}, error);
}

static void say_list(Cli *cli, const char *before, const GPtrArray *items, const char *after)
{
    g_autofree char *names = strings_summary(items, 5);
    if (items->len)
        cli_say(cli, "%s%s%s", before, names, after);
}

static void describe_omitted(Cli *cli, const Project *project)
{
    static const char *const rules[N_OMISSIONS] = {
        [OMISSION_TEST] = "as tests or examples",
        [OMISSION_VENDOR_NAME] = "as vendored, by the folder's name",
        [OMISSION_LICENCE] = "as vendored, by a licence of its own",
        [OMISSION_NOT_BUILT] = "as not in the compilation database",
        [OMISSION_EXCLUDED] = "by --exclude"};
    const Omitted *omitted = project->omitted;

    for (size_t rule = OMISSION_TEST; rule < N_OMISSIONS; rule++) {
        const OmittedShare *share = &omitted->by_rule[rule];
        g_autoptr(GPtrArray) places = tally_ranking(share->places);
        g_autofree char *names = strings_summary(places, 4);
        if (share->files)
            cli_say(cli, "Left out %s: %zu source file%s, %.0f%% of the lines: %s", rules[rule],
                    share->files, share->files == 1 ? "" : "s",
                    100.0 * share->lines / MAX(omitted_all_lines(omitted), 1), names);
    }

    if (!project->database && omitted_files(omitted))
        cli_say(cli, "  to keep them, pass --include GLOB or --include-all");
    say_list(cli,
             "Kept all the same, since a harness or the project calls them: ", project->adopted,
             "");
}

static void describe_project(Cli *cli, const Project *project, const char *folder)
{
    size_t functions = 0, failed = 0;
    for (guint i = 0; i < project->functions->len; i++)
        functions += ((const Function *)project->functions->pdata[i])->listed;
    for (guint i = 0; i < project->units->len; i++)
        failed += ((const Unit *)project->units->pdata[i])->failure != NULL;
    cli_say(cli, "Read %s: %zu functions; files parsed: %zu (%zu from the cache), failed: %zu",
            folder, functions, project->units->len - failed, project->cached_units, failed);
    if (project->database)
        cli_say(cli, "Compiler flags are from %s", project->database);
    else
        cli_say(cli, "Compiler flags are guessed; for exact ones, configure the build and pass -p "
                     "BUILD_DIR");
    say_list(cli, "Filled in, outside the project: ", project->made_headers, "");
    describe_omitted(cli, project);
    say_list(cli, "Headers not found: ", project->missing_headers,
             "; install them, or pass -- -IFOLDER");
    if (project->units_with_errors)
        cli_say(cli,
                "Files with compile errors: %zu; their functions are measured as far as clang "
                "understood them",
                project->units_with_errors);
    cli_say(cli, "Lost to #if: %.1f%% of %zu lines",
            100.0 * project->loss.lost_lines / MAX(project->loss.lines, 1), project->loss.lines);
    say_list(cli, "  most to ", project->loss.conditions,
             "; to see that code, pass -- -DNAME or -UNAME");
}

static void describe_reports(Cli *cli, const Analysis *analysis)
{
    g_autoptr(Grid) grid = grid_new(
        "<report|<tool|>in a function|>outside one|>in no project file|>without a position");
    for (guint i = 0; i < analysis->tallies->len; i++) {
        const ReportTally *tally = &g_array_index(analysis->tallies, ReportTally, i);
        grid_add(grid, "%s", tally->name);
        grid_add(grid, "%s", tally->tools);
        grid_add(grid, "%zu", tally->in_function);
        grid_add(grid, "%zu", tally->outside_function);
        grid_add(grid, "%zu", tally->in_no_file);
        grid_add_number(grid, tally->without_position ? (double)tally->without_position : NAN, 0,
                        "");
    }
    cli_say(cli, analysis->tallies->len
                     ? "Findings:"
                     : "No analyzer ran, so their columns are empty; see --analyzers and --report");
    if (analysis->tallies->len)
        cli_show(cli, grid);
}

static bool write_features(Cli *cli, const Options *o, const Project *project,
                           const Analysis *analysis, GError **error)
{
    g_autoptr(Evidence) evidence = evidence_new(project->functions, analysis, o->entries, error);
    if (!evidence)
        return false;
    if (evidence->entry)
        cli_say(cli, "Reachable from %s: %zu functions", evidence->entry,
                evidence_reachable(evidence));
    else
        cli_say(cli, "No LLVMFuzzerTestOneInput or main leads into the project, so reachability is "
                     "empty; see --entry");
    return cli_write(cli, cli->output,
                     feature_table(evidence, o->subject ? o->subject : path_name(project->root)),
                     error);
}

static bool analyze(Cli *cli, const Options *o, bool findings_only, GError **error)
{
    g_autofree char *default_cache = g_build_filename(g_get_user_cache_dir(), "greenfuzz", NULL);
    ProjectOptions options = {cli->operands->pdata[0],
                              o->database,
                              o->no_database,
                              cli->passed_on,
                              {o->exclude, o->include, o->include_all},
                              o->no_cache ? NULL
                              : o->cache  ? o->cache
                                          : default_cache,
                              cli->jobs,
                              DEFAULT_TIMEOUT_S};
    g_autoptr(GPtrArray) analyzers = analyzers_choose(o->analyzers, error);
    if (!analyzers || !cli_duration("--timeout", o->timeout, &options.timeout_s, error))
        return false;
    for (char **report = o->reports; report && *report; report++)
        if (!g_str_equal(*report, "-") && !g_file_test(*report, G_FILE_TEST_EXISTS))
            return fail(error, "%s: No such file or directory", *report);
    g_autoptr(Project) project = project_load(&options, cli->warnings, error);
    if (!project)
        return false;
    g_autoptr(Analysis) analysis =
        analysis_new(project->root, project->files, project->functions, o->ignored_rules);
    for (char **report = o->reports; report && *report; report++)
        if (!analysis_add_path(analysis, *report, cli->warnings, error))
            return false;
    /* The default is only there for when the user brings nothing better. */
    if (!o->analyzers && strings_find(analysis->tools, "flawfinder") >= 0)
        g_ptr_array_set_size(analyzers, 0);
    if (!analyzers_run(analyzers, project, &options, analysis, cli->warnings, error))
        return false;
    if (findings_only && !analysis->tallies->len)
        return fail(error, "no analyzer ran and no report was given; pass --analyzers or --report");
    describe_project(cli, project, options.folder);
    describe_reports(cli, analysis);
    return findings_only ? cli_write(cli, cli->output, analysis_table(analysis), error)
                         : write_features(cli, o, project, analysis, error);
}

bool run_extract(Cli *cli, GError **error)
{
    Options options = {0};
    return parse_options(cli, &options, "features.csv",
                         "Write the table here (default: features.csv)", error) &&
           analyze(cli, &options, false, error);
}

bool run_findings(Cli *cli, GError **error)
{
    Options options = {0};
    return parse_options(cli, &options, "findings.csv",
                         "Write the list here (default: findings.csv)", error) &&
           analyze(cli, &options, true, error);
}
