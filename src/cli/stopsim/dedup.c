#include "cli/stopsim/commands.h"
#include "cli/stopsim/dedup_summary.h"
#include "cli/stopsim/loading.h"
#include "stopping/timeline/crash_logs.h"

static bool parse_options(Cli *cli, BugRule *bug_rule, GError **error)
{
    LoadingOptions loading = {0};
    const GOptionEntry entries[] = {BUG_RULE_OPTIONS(&loading), G_OPTION_ENTRY_NULL};
    const Syntax syntax = {.options = entries,
                           .default_output = "bugs.csv",
                           .output_help = "Write each report's bug here (default: bugs.csv)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    return loading_bug_rule(&loading, bug_rule, error);
}

bool run_dedup(Cli *cli, GError **error)
{
    BugRule bug_rule;
    if (!parse_options(cli, &bug_rule, error))
        return false;

    g_autoptr(Dedup) dedup = crash_logs_dedup(cli->operands, bug_rule, error);
    if (!dedup)
        return false;
    if (!dedup->reports)
        return fail(error,
                    "%s: holds no sanitizer or libFuzzer report; pass the logs of crashes, not "
                    "their inputs",
                    (char *)cli->operands->pdata[0]);

    show_dedup(cli, dedup);
    return cli_write(cli, cli->output, dedup_table(dedup), error);
}
