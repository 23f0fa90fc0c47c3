#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"
#include "cli/stopsim/tune_summary.h"

#include <math.h>

/* In the order of RuleKind. */
#define KIND_WORDS "best window rate budget"

typedef struct {
    LoadingOptions loading;
    CpuCost cpu_cost;
    TuneOptions tune;
    double length_s; /* NaN for its default */
} Options;

static bool parse_options(Cli *cli, Options *options, GError **error)
{
    char *keep = NULL;
    char *kind_name = NULL;
    char *length = NULL;
    gboolean each_subject = false;

    const GOptionEntry entries[] = {
        OPTION_TEXT("keep", &keep, "SHARE",
                    "The share of all subjects' bugs to keep (default: 0.9)"),
        OPTION_FLAG("each-subject", &each_subject, "Keep that share of each subject's bugs"),
        OPTION_TEXT("kind", &kind_name, "KIND",
                    "window, rate for a fitted rate of new bugs, best of the two on held-out "
                    "trials, or budget (default: best)"),
        OPTION_TEXT("length", &length, "DURATION",
                    "How long a trial runs if nothing stops it (default: as its subject's others)"),
        LOADING_OPTIONS(&options->loading),
        CPU_COST_OPTIONS(&options->cpu_cost),
        G_OPTION_ENTRY_NULL};
    const Syntax syntax = {.options = entries,
                           .default_output = "rule.json",
                           .output_help = "Write the rule here (default: rule.json)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    size_t kind = RULE_BEST;
    if (!cli_choice("--kind", kind_name, KIND_WORDS, &kind, error))
        return false;
    options->tune = (TuneOptions){.keep = DEFAULT_KEEP,
                                  .each_subject = each_subject,
                                  .kind = (RuleKind)kind,
                                  .jobs = cli->jobs};

    if (!cli_share("--keep", keep, &options->tune.keep, error))
        return false;
    if (!cli_positive_duration("--length", length, &options->length_s, error))
        return false;
    return cpu_cost_parse(&options->cpu_cost, error);
}

bool run_tune(Cli *cli, GError **error)
{
    Options options = {.length_s = NAN};
    if (!parse_options(cli, &options, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, &options.loading, error);
    if (!campaigns)
        return false;

    TuningInput input = {.campaigns = campaigns,
                         .paths = cli->operands,
                         .length_s = options.length_s,
                         .options = options.tune};
    if (!loading_bug_rule(&options.loading, &input.bug_rule, error))
        return false;
    if (loading_cutoff_is_from_bugs(&options.loading))
        input.refit_cutoffs_from = predictions_path(options.loading.predictions);

    g_autoptr(Tuning) tuning = tuning_new(&input, cli->warnings, error);
    if (!tuning)
        return false;
    if (!cli_write(cli, cli->output, rule_to_json(tuning->rule), error))
        return false;

    if (!tuning_evaluate(tuning, error))
        return false;
    show_tuning(cli, tuning, &options.cpu_cost);
    return true;
}
