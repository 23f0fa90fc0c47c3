/* vpfeat label, which marks the vulnerable functions of a feature table. */
#include "cli/vpfeat/commands.h"
#include "cli/vpfeat/summary.h"
#include "predict/features/fixes.h"

typedef struct {
    GStrv functions, crashes, fixes;
    char *repository, *max_functions, *matches;
    gboolean replace;
} Options;

static bool parse_options(Cli *cli, Options *options, GError **error)
{
    const GOptionEntry entries[] = {
        OPTION_LIST("functions", &options->functions, "FILE",
                    "Mark these functions: one name or file:name a line, or a table"),
        OPTION_LIST("crashes", &options->crashes, "PATH",
                    "Mark the first project frame of each sanitizer log in a file or folder"),
        OPTION_LIST("fixes", &options->fixes, "FILE",
                    "Mark the functions that these commits changed, one commit a line"),
        OPTION_TEXT("repo", &options->repository, "DIR", "The git repository that holds the fixes"),
        OPTION_TEXT("max-functions", &options->max_functions, "N",
                    "Pass over a fix that changes more than N functions (default: no limit)"),
        OPTION_TEXT("matches", &options->matches, "FILE", "Write what became of each label"),
        OPTION_FLAG("replace", &options->replace, "Drop the marks that the table already has"),
        G_OPTION_ENTRY_NULL,
    };

    Syntax syntax = {
        .options = entries,
        .output_help = "Write the labelled table here (default: over TABLE)",
        .max_operands = 1,
    };
    if (!cli_parse(cli, &syntax, error))
        return false;

    if (!options->functions && !options->crashes && !options->fixes)
        return misuse(error, "say what to mark, with --functions, --crashes or --fixes");
    if ((options->fixes && !options->repository) || (options->repository && !options->fixes))
        return misuse(error, "--fixes and --repo go together");
    return true;
}

static bool apply_labels(Cli *cli, const Options *options, Labelling *labelling, GError **error)
{
    size_t max_functions = G_MAXUINT;
    if (!cli_count("--max-functions", options->max_functions, 1, G_MAXUINT, &max_functions, error))
        return false;

    for (char **path = options->functions; path && *path; path++)
        if (!label_from_list(labelling, *path, error))
            return false;

    for (char **path = options->crashes; path && *path; path++)
        if (!label_from_crashes(labelling, *path, error))
            return false;

    for (char **path = options->fixes; path && *path; path++)
        if (!label_from_fixes(labelling, *path, options->repository, max_functions, cli->jobs,
                              error))
            return false;
    return true;
}

static bool check_any_matched(const Labelling *labelling, const char *table, GError **error)
{
    if (labelling->matched > 0)
        return true;

    const GPtrArray *unmatched = labelling->unmatched;
    const char *reason = unmatched->len ? unmatched->pdata[0] : "none was given";
    return fail(error, "%s: no label matched, so nothing is written (%s)", table, reason);
}

bool run_label(Cli *cli, GError **error)
{
    Options options = {0};
    if (!parse_options(cli, &options, error))
        return false;

    const char *table = cli->operands->len ? cli->operands->pdata[0] : "features.csv";
    if (!cli->output)
        cli->output = table;

    g_autoptr(Labelling) labelling = labelling_load(table, !options.replace, error);
    if (!labelling)
        return false;
    if (!apply_labels(cli, &options, labelling, error))
        return false;
    if (!check_any_matched(labelling, table, error))
        return false;

    summary_labels(cli, labelling, table);
    if (!cli_write(cli, cli->output, labelling_table(labelling), error))
        return false;
    if (options.matches)
        return cli_write(cli, options.matches, g_string_new(labelling->matches->str), error);
    return true;
}
