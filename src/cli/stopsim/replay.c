#include "cli/stopsim/commands.h"
#include "cli/stopsim/replay_options.h"
#include "cli/stopsim/replay_page.h"
#include "cli/stopsim/replay_summary.h"
#include "stopping/rules/tradeoff.h"

#include <math.h>

/* When every window is too long, the one to suggest fits this many times into a trial. */
#define SUGGESTED_WINDOWS_A_TRIAL 6

static bool check_rule(Cli *cli, const Rule *rule, const char *path, const GPtrArray *trials,
                       GError **error)
{
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (rule_unit_differs(rule, trial))
            warning_add(cli->warnings, "%s: was tuned on %s, and is applied to the %s of %s", path,
                        unit_names[rule->unit], unit_names[trial->unit], trial->subject);

        const Criterion *criterion = rule_criterion(rule, trial->subject);
        if (criterion_applies(criterion, trial))
            continue;

        Measure measure = criterion_measure(criterion, trial);
        const char *fix = "tune a rule on campaigns of this kind";
        if (measure == MEASURE_VULNERABLE)
            fix = "pass --predictions";
        return fail(error, "%s: needs the measure %s, which %s/%s/%s lacks; %s", path,
                    measure_names[measure], trial->subject, trial->fuzzer, trial->name, fix);
    }
    return true;
}

/* Fails or warns where the trials cannot answer what was asked. */
static bool check_replay(Cli *cli, const ReplayRequest *request, const Replay *replay,
                         GError **error)
{
    if (request->replay.worths_s->len && !replay_forecast_strategy(replay))
        return fail(error, "%s: --worth needs trials that record their crashes; add a crashes.csv",
                    (char *)cli->operands->pdata[0]);

    if (!replay_can_stop_early(replay))
        warning_add(
            cli->warnings,
            "no trial is longer than the shortest window, so none stops early; try --window %.0fs",
            ceil(trials_longest_s(replay->trials) / SUGGESTED_WINDOWS_A_TRIAL));

    if (!request->rule)
        return true;
    return check_rule(cli, request->rule, request->rule_path, replay->trials, error);
}

static bool write_outputs(Cli *cli, const ReplayRequest *request, const ReplayReport *report,
                          GError **error)
{
    if (!cli_write(cli, cli->output, replay_table(report->replay), error))
        return false;

    if (request->tradeoff_path) {
        if (!cli_write(cli, request->tradeoff_path, tradeoff_table(report->replay), error))
            return false;
    }
    if (request->curves_path) {
        if (!cli_write(cli, request->curves_path, curves_table(report->curves), error))
            return false;
    }
    if (request->html_path)
        return cli_write(cli, request->html_path, replay_page(report), error);
    return true;
}

bool run_replay(Cli *cli, GError **error)
{
    g_auto(ReplayRequest) request = {0};
    if (!replay_request_parse(cli, &request, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, &request.loading, error);
    if (!campaigns)
        return false;

    g_autoptr(Replay) replay = replay_new(campaigns->trials, &request.replay);
    if (!check_replay(cli, &request, replay, error))
        return false;
    if (request.rule)
        show_rule_read(cli, request.rule, request.rule_path, campaigns->trials);

    g_autoptr(GArray) curves = replay_curves(replay, cli->jobs);
    ReplayReport report = {.replay = replay,
                           .curves = curves,
                           .cpu_cost = &request.cpu_cost,
                           .jobs = cli->jobs,
                           .keep = request.keep,
                           .unit = time_unit_for(campaigns->trials)};
    if (!write_outputs(cli, &request, &report, error))
        return false;

    show_replay(cli, &report);
    return true;
}
