#include "cli/stopsim/commands.h"
#include "cli/stopsim/fleet_summary.h"
#include "cli/stopsim/loading.h"
#include "stopping/forecast/forecast_file.h"

#define DEFAULT_REPEATS 20
#define MAX_REPEATS 10000
#define DEFAULT_SEED 1

typedef struct {
    LoadingOptions loading;
    CpuCost cpu_cost;
    Forecaster forecaster;
    double each_s;
    size_t repeats, seed;
    gboolean leaves_out;
} Options;

static bool parse_options(Cli *cli, Options *options, GError **error)
{
    char *each = NULL;
    char *repeats = NULL;
    char *seed = NULL;
    char *forecast = NULL;

    const GOptionEntry entries[] = {
        OPTION_TEXT("each", &each, "DURATION",
                    "The CPU time that an equal split gives each subject"),
        OPTION_TEXT("repeats", &repeats, "N",
                    "Average this many orders of the trials (default: 20)"),
        OPTION_TEXT("seed", &seed, "N", "For those orders (default: 1)"),
        OPTION_FLAG("leave-out", &options->leaves_out,
                    "Judge each subject by a forecast that is fitted on the other subjects"),
        FORECAST_OPTION(&forecast),
        BUG_RULE_OPTIONS(&options->loading),
        CPU_COST_OPTIONS(&options->cpu_cost),
        G_OPTION_ENTRY_NULL};
    const Syntax syntax = {.options = entries,
                           .default_output = "sharing.csv",
                           .output_help = "Write the curves here (default: sharing.csv)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    if (!each)
        return misuse(error, "give the CPU time for each subject, as in --each 23h");
    if (!cli_positive_duration("--each", each, &options->each_s, error))
        return false;
    if (!cli_count("--repeats", repeats, 1, MAX_REPEATS, &options->repeats, error))
        return false;
    if (!cli_count("--seed", seed, 0, G_MAXUINT32, &options->seed, error))
        return false;
    if (!cpu_cost_parse(&options->cpu_cost, error))
        return false;
    return forecaster_load(forecast, &options->forecaster, error);
}

static bool replay_fleets(const Options *options, const GPtrArray *trials, SharingOutcome *outcome,
                          GError **error)
{
    g_autoptr(GHashTable) own_forecasters = NULL;
    if (options->leaves_out) {
        own_forecasters = sharing_study_leave_out(trials, error);
        if (!own_forecasters) {
            g_prefix_error(error, "--leave-out: ");
            return false;
        }
    }

    SharingOptions sharing = {.each_s = options->each_s,
                              .repeats = options->repeats,
                              .seed = options->seed,
                              .forecaster = &options->forecaster,
                              .own_forecasters = own_forecasters};
    *outcome = sharing_replay(trials, &sharing);
    return true;
}

bool run_fleet(Cli *cli, GError **error)
{
    Options options = {.loading = {.predictions = "none", .needs_only_bugs = true},
                       .repeats = DEFAULT_REPEATS,
                       .seed = DEFAULT_SEED};
    if (!parse_options(cli, &options, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, &options.loading, error);
    if (!campaigns)
        return false;

    g_autoptr(GPtrArray) trials = sharing_study_trials(campaigns->trials);
    if (!trials)
        return fail(error, "%s: a fleet needs trials of two or more subjects that name their bugs",
                    (char *)cli->operands->pdata[0]);

    SharingOutcome outcome;
    if (!replay_fleets(&options, trials, &outcome, error))
        return false;
    if (outcome.out_of_trials)
        warning_add(cli->warnings,
                    "the trials end before the budget does in %zu replays; choose a shorter --each",
                    outcome.out_of_trials);

    show_fleets(cli, &outcome, options.each_s, &options.cpu_cost);
    return cli_write(cli, cli->output, sharing_study_table(&outcome, options.each_s), error);
}
