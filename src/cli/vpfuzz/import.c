/* vpfuzz import: turns a fuzzer's output into a campaign folder. */
#include "cli/vpfuzz/campaign_summary.h"
#include "cli/vpfuzz/commands.h"
#include "fuzz/import/staged_import.h"

#define DEFAULT_SAMPLE_S 60
#define DEFAULT_TIMEOUT_S 5
#define PATHS_NAMED 3

typedef struct {
    char *sample, *timeout, *subject;
} Arguments;

static bool parse_arguments(Cli *cli, Arguments *args, ImportOptions *options, GError **error)
{
    const GOptionEntry entries[] = {
        OPTION_TEXT("sample", &args->sample, "DURATION", "Time between samples (default: 1m)"),
        OPTION_TEXT("timeout", &args->timeout, "DURATION",
                    "Give up on one input after this long (default: 5s)"),
        OPTION_TEXT("subject", &args->subject, "NAME",
                    "The program's name in the record (default: from SUBJECT/FUZZER/TRIAL in -o)"),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries,
                     .output_help = "Write this campaign folder, which must be new or empty",
                     .min_operands = 1,
                     .max_operands = 1,
                     .takes_passed_on = true};

    if (!cli_parse(cli, &syntax, error))
        return false;
    if (!cli->output || !cli->passed_on || !*cli->passed_on)
        return misuse(error, "name a folder with -o, and the target's command after --");

    *options = (ImportOptions){.output = cli->operands->pdata[0],
                               .command = (const char **)cli->passed_on,
                               .sample_s = DEFAULT_SAMPLE_S,
                               .limit_s = DEFAULT_TIMEOUT_S};
    if (!cli_positive_duration("--sample", args->sample, &options->sample_s, error))
        return false;
    return cli_positive_duration("--timeout", args->timeout, &options->limit_s, error);
}

static void list_paths(Cli *cli, const char *opening, const GPtrArray *paths)
{
    if (cli->details) {
        for (guint i = 0; i < paths->len; i++)
            cli_note(cli, "%s %s", opening, (char *)paths->pdata[i]);
    } else if (paths->len) {
        g_autofree char *list = strings_summary(paths, PATHS_NAMED);
        cli_note(cli, "%s %s", opening, list);
    }
}

static void show_tally(Cli *cli, const char *source, const ImportTally *tally)
{
    g_autofree char *instances = g_strdup_printf("instances: %zu; ", tally->instances);
    cli_note(cli, "Read %s: %sdistinct inputs: %zu, crashes: %zu, of which %u do not reproduce",
             source, tally->instances ? instances : "", tally->inputs, tally->crashes,
             tally->not_reproduced->len);

    list_paths(cli, "Does not reproduce:", tally->not_reproduced);
    list_paths(cli, "Timed out:", tally->timed_out);
}

bool run_import(Cli *cli, GError **error)
{
    Arguments args = {0};
    ImportOptions options;
    if (!parse_arguments(cli, &args, &options, error))
        return false;

    g_autoptr(GPtrArray) existing = folder_glob(cli->output, "*");
    if (existing->len)
        return fail(error, "%s: is not empty; choose another -o", cli->output);

    g_autoptr(GPtrArray) not_reproduced = strings_new();
    g_autoptr(GPtrArray) timed_out = strings_new();
    ImportTally tally = {
        .not_reproduced = not_reproduced, .timed_out = timed_out, .warnings = cli->warnings};
    g_autoptr(StagedImport) import =
        staged_import_new(options, cli->output, args.subject, &tally, error);
    if (!import)
        return false;
    show_tally(cli, options.output, &tally);

    g_autoptr(Status) result = staged_import_finish(import, error);
    if (!result)
        return false;

    cli->status_folder = cli->output;
    status_show_headline(cli, result);
    status_show(cli, result, cli->output);
    cli_note(cli, "Wrote %s", cli->output);
    return true;
}
