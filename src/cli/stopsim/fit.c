#include "forecast/fit.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"
#include "forecast/forecast_file.h"

static json_t *provenance_of(const GPtrArray *paths, const GPtrArray *trials)
{
    json_t *files = json_array(), *subjects = json_array();

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        json_array_append_new(files, json_from_text(name));
    }
    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false))
        json_array_append_new(subjects, json_from_text(((Trial *)trials->pdata[i])->subject));

    return json_pack("{ss so si so so}", "made_by", "stopsim fit " GREENFUZZ_VERSION, "data", files,
                     "trials", trials->len, "bugs",
                     json_from_number(trials_bugs(trials, 0, trials->len)), "subjects", subjects);
}

bool run_fit(Cli *cli, GError **error)
{
    LoadingOptions loading = {.predictions = "none", .needs_only_bugs = true};
    const GOptionEntry options[] = {BUG_RULE_OPTIONS(&loading), G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = options,
                     .default_output = "forecast.json",
                     .output_help = "Write the forecast here (default: forecast.json)",
                     .min_operands = 1,
                     .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, cli->operands, &loading, error);
    if (!campaigns)
        return false;

    Forecaster forecaster;
    g_autoptr(GPtrArray) trials = trials_knowing_bugs(campaigns->trials);
    if (!forecast_fit(trials, &forecaster))
        return fail(error,
                    "%s: no trial found a bug after its first sample, so nothing can be fitted",
                    (char *)cli->operands->pdata[0]);

    return cli_write(cli, cli->output,
                     forecaster_to_json(&forecaster, provenance_of(cli->operands, trials)), error);
}
