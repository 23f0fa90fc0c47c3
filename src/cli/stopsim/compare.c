#include "cli/stopsim/commands.h"
#include "cli/stopsim/compare_summary.h"
#include "cli/stopsim/loading.h"

#include <math.h>

typedef struct {
    char *target;
    CampaignOptions campaigns;
} Options;

static bool parse_options(Cli *cli, Options *options, GError **error)
{
    LoadingOptions loading = {0};
    const GOptionEntry entries[] = {
        OPTION_TEXT("target", &options->target, "FILE:LINE", "Count only this target"),
        BUG_RULE_OPTIONS(&loading),
        G_OPTION_ENTRY_NULL,
    };
    const Syntax syntax = {.options = entries,
                           .default_output = "compare.csv",
                           .output_help = "Write the figures here (default: compare.csv)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    options->campaigns = (CampaignOptions){.cutoff = NAN, .jobs = cli->jobs};
    return loading_bug_rule(&loading, &options->campaigns.bug_rule, error);
}

bool run_compare(Cli *cli, GError **error)
{
    Options options = {0};
    if (!parse_options(cli, &options, error))
        return false;

    g_autoptr(Comparison) comparison =
        comparison_new(cli->operands, &options.campaigns, options.target, cli->warnings, error);
    if (!comparison)
        return false;

    show_comparison(cli, comparison);
    if (comparison_is_empty(comparison))
        return fail(error, "no subject is in two groups; lay trials out as SUBJECT/GROUP/TRIAL, or "
                           "record them with one --subject");
    if (options.target && !comparison_has_targets(comparison))
        return fail(error, "--target %s: no trial records it; name it as in schedule.csv",
                    options.target);

    return cli_write(cli, cli->output, comparison_table(comparison), error);
}
