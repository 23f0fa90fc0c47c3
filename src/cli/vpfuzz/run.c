#include "base/progress.h"
#include "base/waiting.h"
#include "campaign/settings.h"
#include "cli/vpfuzz/commands.h"
#include "cli/vpfuzz/outcome.h"
#include "cli/worth.h"
#include "forecast/forecast_file.h"
#include "live/campaign.h"
#include "triage/verdict.h"

#include <math.h>

#define SHORTEST_SAMPLE_S 0.01
/* A target that shows nothing is stopped after about this share of a bug's worth. */
#define SHORTEST_SHARE_OF_WORTH 0.1

typedef struct {
    char *predictions, *window, *epsilon, *measure, *rule, *sample, *min_time, *max_time, *stall,
        *subject, *targets, *schedule, *interval, *min_inputs, *fail_on, *worth, *forecast;
    Tariff tariff;
    GStrv known;
} Options;

static bool parse_options(Cli *cli, Options *o, RunOptions *run, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_TEXT("worth", &o->worth, "DURATION",
                    "Stop once the next bug is expected to cost more CPU time than this"),
        FORECAST_OPTION(&o->forecast),
        OPTION_TEXT("predictions", &o->predictions, "FILE",
                    "Which functions are flagged, or none (default: predictions.csv if present)"),
        OPTION_TEXT("window", &o->window, "DURATION",
                    "Stop once the measure has been flat for this long (default: only record)"),
        OPTION_TEXT("epsilon", &o->epsilon, "N",
                    "How much it may grow and still count as flat (default: 0)"),
        OPTION_TEXT("measure", &o->measure, "NAME",
                    "crashes, functions, vulnerable, or coverage for edges (default: vulnerable "
                    "with predictions, else functions)"),
        OPTION_TEXT("rule", &o->rule, "FILE", "Stop by a rule from stopsim tune instead"),
        OPTION_TEXT("subject", &o->subject, "NAME",
                    "The program's name, in the rule and the record (default: from "
                    "SUBJECT/FUZZER/TRIAL in -o)"),
        OPTION_TEXT(
            "sample", &o->sample, "DURATION",
            "Time between samples (default: 1m, or a quarter of a shorter window or --max-time)"),
        OPTION_TEXT("min-time", &o->min_time, "DURATION",
                    "Do not stop before this (default: one window)"),
        OPTION_TEXT("min-inputs", &o->min_inputs, "N",
                    "A window is not saturated until this many inputs have run since the measure "
                    "grew (default: 0)"),
        OPTION_TEXT("max-time", &o->max_time, "DURATION",
                    "Stop at this age of the campaign in any case (default: 24h)"),
        OPTION_TEXT(
            "stall", &o->stall, "DURATION",
            "Give up when no input has run for this long (default: the window, from 5s to 10m)"),
        OPTION_TEXT("fail-on", &o->fail_on, "LIST",
                    "Exit with status 3 after any of: crash, new (a new bug), timeout, oom"),
        OPTION_LIST("known", &o->known, "PATH",
                    "The bugs of this campaign, or of those below this folder, are not new; may be "
                    "repeated"),
        OPTION_TEXT("targets", &o->targets, "FILE", "Direct AFL++ at these, from vpfuzz targets"),
        OPTION_TEXT("schedule", &o->schedule, "KIND",
                    "dynamic; static to keep all targets active; as baselines, off to only count "
                    "hits, or control to also cut turns short (default: dynamic)"),
        OPTION_TEXT("interval", &o->interval, "DURATION",
                    "The first interval between changes of the targets' states (default: 1h)"),
        TARIFF_OPTIONS(&o->tariff),
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(
            cli,
            &(Syntax){options,
                      .output_help =
                          "Record into this folder; resume or join the campaign that it holds",
                      .takes_passed_on = true},
            error))
        return false;
    if (!cli->output || g_str_equal(cli->output, "-") || !cli->passed_on || !*cli->passed_on)
        return misuse(error, "name a folder with -o, and the fuzzer's command after --");
    if (o->rule ? o->window || o->epsilon || o->measure : !o->window && (o->epsilon || o->measure))
        return misuse(error, o->rule ? "--rule takes the place of --window, --epsilon and --measure"
                                     : "--epsilon and --measure need --window");
    if (o->min_inputs && !o->window && !o->rule)
        return misuse(error, "--min-inputs needs --window or --rule");

    double window_s = INFINITY;
    *run = (RunOptions){.folder = cli->output,
                        .subject = o->subject,
                        .max_time_s = DEFAULT_MAX_TIME_S,
                        .min_time_s = NAN,
                        .stall_s = NAN,
                        .known = (const char **)o->known};
    if (!cli_span("--window", o->window, &window_s, error) ||
        !cli_span("--worth", o->worth, &run->worth_s, error) || !tariff_parse(&o->tariff, error) ||
        !cli_span("--max-time", o->max_time, &run->max_time_s, error) ||
        !cli_duration("--min-time", o->min_time, &run->min_time_s, error) ||
        !cli_amount("--min-inputs", o->min_inputs, &run->min_inputs, error) ||
        !cli_span("--stall", o->stall, &run->stall_s, error))
        return false;
    if (!o->targets && (o->schedule || o->interval))
        return misuse(error, "--schedule and --interval need --targets");
    size_t direction = DIRECT_DYNAMIC;
    double interval_s = 3600;
    if (!cli_choice("--schedule", o->schedule, "dynamic static off control", &direction, error) ||
        !cli_span("--interval", o->interval, &interval_s, error))
        return false;
    run->directing = (DirectorOptions){o->targets, (Direction)direction, interval_s};
    double shorter_s = MIN(window_s, run->max_time_s);
    if (o->worth)
        shorter_s = MIN(shorter_s, SHORTEST_SHARE_OF_WORTH * run->worth_s);
    run->sample_s = shorter_s <= 60 ? MAX(shorter_s / 4, SHORTEST_SAMPLE_S) : 60;
    return cli_span("--sample", o->sample, &run->sample_s, error) &&
           (run->sample_s >= SHORTEST_SAMPLE_S ||
            misuse(error, "--sample: expected at least %gs", SHORTEST_SAMPLE_S));
}

static Rule *rule_of_window(const Options *o, bool has_predictions, GError **error)
{
    g_autoptr(Rule) rule = rule_new(0);
    size_t measure = has_predictions ? MEASURE_VULNERABLE : MEASURE_FUNCTIONS;
    if (!cli_choice("--measure", o->measure, "crashes functions vulnerable coverage", &measure,
                    error) ||
        !cli_span("--window", o->window, &rule->fallback.window_s, error) ||
        !cli_amount("--epsilon", o->epsilon, &rule->fallback.epsilon, error))
        return NULL;
    rule->fallback.measure = measure;
    return g_steal_pointer(&rule);
}

static void on_message(const char *text, void *cli)
{
    cli_say(cli, "%s", text);
}

static void on_status(const json_t *status)
{
    g_autofree char *line = status_line(status);
    progress_show(line);
}

/* The rest of --max-time would have gone on at the same number of cores. */
static void show_saving(Cli *cli, const json_t *result, const RunOptions *options,
                        const Tariff *tariff)
{
    double stop_s = json_number_at(result, "stop_s");
    if (!text_in(json_text_at(result, "reason"), "saturated not_worth_it") || !(stop_s > 0) ||
        stop_s >= options->max_time_s)
        return;

    double saved_s = (options->max_time_s / stop_s - 1) * json_number_at(result, "cpu_s");
    g_autofree char *saving = tariff_saving_text(tariff, saved_s);
    cli_say(cli, "Against running for %s, that saves %s.", duration_text(options->max_time_s).text,
            saving);
}

static bool run_to_end(Cli *cli, const RunOptions *options, const Tariff *tariff, unsigned fail_on,
                       GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    Engine *engine =
        engine_of_command((const char **)cli->passed_on, environment, options->folder, error);
    g_autoptr(Campaign) campaign =
        engine ? campaign_new(options, engine, cli->warnings, error) : NULL;
    if (!campaign)
        return false;

    interrupts_catch();
    while (!campaign_has_ended(campaign)) {
        if (interrupts_take())
            campaign_interrupt(campaign);
        pause_for(campaign_step(campaign, steady_time_s()));
    }
    if (!outcome_report(cli, campaign_result(campaign), campaign_error(campaign), fail_on, error))
        return false;

    show_saving(cli, campaign_result(campaign), options, tariff);
    return true;
}

bool run_run(Cli *cli, GError **error)
{
    Options o = {0};
    RunOptions run;
    unsigned fail_on = 0;
    if (!parse_options(cli, &o, &run, error) || !fail_on_parse(o.fail_on, &fail_on, error))
        return false;

    Forecaster forecaster;
    run.forecaster = &forecaster;
    if (!forecaster_load(o.forecast, &forecaster, error))
        return false;

    const char *path = predictions_path(o.predictions);
    g_autoptr(Predictions) predictions = path ? predictions_load(path, error) : NULL;
    if (path && !predictions)
        return false;
    g_autoptr(Rule) rule = o.rule     ? rule_load(o.rule, error)
                           : o.window ? rule_of_window(&o, predictions, error)
                                      : NULL;
    if ((o.rule || o.window) && !rule)
        return false;
    if (path)
        cli_say(cli, "Read %s", path);
    run.predictions = predictions;
    run.rule = rule;
    run.on_message = on_message;
    run.on_status = on_status;
    run.data = cli;
    run.needs_all_replays = fail_on & FAIL_ON_NEW;
    return run_to_end(cli, &run, &o.tariff, fail_on, error);
}
