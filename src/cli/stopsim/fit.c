#include "stopping/forecast/fit.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"
#include "stopping/forecast/forecast_file.h"
#include "stopping/forecast/provenance.h"

static bool parse_options(Cli *cli, LoadingOptions *loading, GError **error)
{
    const GOptionEntry entries[] = {BUG_RULE_OPTIONS(loading), G_OPTION_ENTRY_NULL};
    const Syntax syntax = {.options = entries,
                           .default_output = "forecast.json",
                           .output_help = "Write the forecast here (default: forecast.json)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    return cli_parse(cli, &syntax, error);
}

bool run_fit(Cli *cli, GError **error)
{
    LoadingOptions loading = {.predictions = "none", .needs_only_bugs = true};
    if (!parse_options(cli, &loading, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, &loading, error);
    if (!campaigns)
        return false;

    Forecaster forecaster;
    g_autoptr(GPtrArray) trials = trials_knowing_bugs(campaigns->trials);
    if (!forecast_fit(trials, &forecaster))
        return fail(error,
                    "%s: no trial found a bug after its first sample, so nothing can be fitted",
                    (char *)cli->operands->pdata[0]);

    cli_say(cli, "Fitted a forecast on %u trials. Other commands take it with --forecast.",
            trials->len);

    json_t *provenance =
        forecast_provenance("stopsim fit " GREENFUZZ_VERSION, cli->operands, trials);
    return cli_write(cli, cli->output, forecaster_to_json(&forecaster, provenance), error);
}
