#include "cli/stopsim/commands.h"
#include "cli/stopsim/forecast_summary.h"
#include "cli/stopsim/loading.h"
#include "cli/worth.h"
#include "stopping/forecast/forecast_file.h"

#include <math.h>

typedef struct {
    LoadingOptions loading;
    Forecaster forecaster;
    double at_s, ahead_s; /* NaN for their defaults */
} Options;

static bool parse_options(Cli *cli, Options *options, GError **error)
{
    char *at = NULL;
    char *ahead = NULL;
    char *forecast = NULL;

    const GOptionEntry entries[] = {
        OPTION_TEXT("at", &at, "DURATION",
                    "Judge each trial as it stood after this CPU time (default: its end)"),
        OPTION_TEXT("ahead", &ahead, "DURATION", "For this much more CPU time (default: its age)"),
        FORECAST_OPTION(&forecast),
        BUG_RULE_OPTIONS(&options->loading),
        G_OPTION_ENTRY_NULL,
    };
    const Syntax syntax = {.options = entries,
                           .default_output = "forecast.csv",
                           .output_help = "Write the forecasts here (default: forecast.csv)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    if (!cli_positive_duration("--at", at, &options->at_s, error))
        return false;
    if (!cli_positive_duration("--ahead", ahead, &options->ahead_s, error))
        return false;
    return forecaster_load(forecast, &options->forecaster, error);
}

static bool check_any_forecast(const TrialForecasts *forecasts, const char *path, double at_s,
                               GError **error)
{
    if (forecasts->rows->len)
        return true;

    if (forecasts->without_crashes)
        return fail(error, "%s: no trial records its crashes; add a crashes.csv, even an empty one",
                    path);
    return fail(error, "%s: no trial has a sample by %s of CPU time and lasts that long", path,
                duration_text(at_s).text);
}

bool run_forecast(Cli *cli, GError **error)
{
    Options options = {
        .loading = {.predictions = "none", .needs_only_bugs = true}, .at_s = NAN, .ahead_s = NAN};
    if (!parse_options(cli, &options, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, &options.loading, error);
    if (!campaigns)
        return false;

    g_autoptr(TrialForecasts) forecasts =
        trial_forecasts_new(&options.forecaster, campaigns->trials, options.at_s, options.ahead_s);
    if (!check_any_forecast(forecasts, cli->operands->pdata[0], options.at_s, error))
        return false;

    show_forecasts(cli, forecasts);
    return cli_write(cli, cli->output, trial_forecasts_table(forecasts), error);
}
