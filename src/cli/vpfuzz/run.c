#include "base/input.h"
#include "base/progress.h"
#include "cli/vpfuzz/commands.h"
#include "live/supervisor.h"

#include <math.h>

#define SHORTEST_SAMPLE_S 0.01

typedef struct {
    char *predictions, *window, *epsilon, *measure, *rule, *sample, *min_time, *max_time, *stall,
        *subject, *targets, *schedule, *interval;
} Options;

static bool parse_options(Cli *cli, Options *o, RunOptions *run, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_TEXT("predictions", &o->predictions, "FILE",
                    "Which functions are flagged, or none (default: predictions.csv if present)"),
        OPTION_TEXT("window", &o->window, "DURATION",
                    "Stop once the measure has been flat for this long (default: only record)"),
        OPTION_TEXT("epsilon", &o->epsilon, "N",
                    "How much it may grow and still count as flat (default: 0)"),
        OPTION_TEXT("measure", &o->measure, "NAME",
                    "crashes, functions or vulnerable (default: vulnerable with predictions, else "
                    "functions)"),
        OPTION_TEXT("rule", &o->rule, "FILE", "Stop by a rule from stopsim tune instead"),
        OPTION_TEXT("subject", &o->subject, "NAME",
                    "The program's name, in the rule and the record (default: from "
                    "SUBJECT/FUZZER/TRIAL in -o)"),
        OPTION_TEXT(
            "sample", &o->sample, "DURATION",
            "Time between samples (default: 1m, or a quarter of a shorter window or --max-time)"),
        OPTION_TEXT("min-time", &o->min_time, "DURATION",
                    "Do not stop before this (default: one window)"),
        OPTION_TEXT("max-time", &o->max_time, "DURATION",
                    "Stop at this age of the campaign in any case (default: 24h)"),
        OPTION_TEXT(
            "stall", &o->stall, "DURATION",
            "Give up when no input has run for this long (default: the window, from 5s to  10m)"),
        OPTION_TEXT("targets", &o->targets, "FILE", "Direct AFL++ at these, from vpfuzz targets"),
        OPTION_TEXT("schedule", &o->schedule, "KIND",
                    "dynamic, static to keep all targets active, or off to only count their hits "
                    "(default: dynamic)"),
        OPTION_TEXT("interval", &o->interval, "DURATION",
                    "The first interval between changes of the targets' states (default: 1h)"),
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
    double window_s = INFINITY;
    *run = (RunOptions){cli->output,       (const char **)cli->passed_on,
                        o->subject,        .max_time_s = 24 * 3600,
                        .min_time_s = NAN, .stall_s = NAN};
    if (!cli_span("--window", o->window, &window_s, error) ||
        !cli_span("--max-time", o->max_time, &run->max_time_s, error) ||
        !cli_duration("--min-time", o->min_time, &run->min_time_s, error) ||
        !cli_span("--stall", o->stall, &run->stall_s, error))
        return false;
    if (!o->targets && (o->schedule || o->interval))
        return misuse(error, "--schedule and --interval need --targets");
    size_t direction = DIRECT_DYNAMIC;
    double interval_s = 3600;
    if (!cli_choice("--schedule", o->schedule, "dynamic static off", &direction, error) ||
        !cli_span("--interval", o->interval, &interval_s, error))
        return false;
    run->directing = (DirectorOptions){o->targets, (Direction)direction, interval_s};
    double shorter_s = MIN(window_s, run->max_time_s);
    run->sample_s = shorter_s <= 60 ? MAX(shorter_s / 4, SHORTEST_SAMPLE_S) : 60;
    return cli_span("--sample", o->sample, &run->sample_s, error) &&
           (run->sample_s >= SHORTEST_SAMPLE_S ||
            misuse(error, "--sample: expected at least %gs", SHORTEST_SAMPLE_S));
}

static Rule *rule_of_window(const Options *o, bool has_predictions, GError **error)
{
    g_autoptr(Rule) rule = rule_new(0);
    size_t measure = has_predictions ? MEASURE_VULNERABLE : MEASURE_FUNCTIONS;
    if (!cli_choice("--measure", o->measure, "crashes functions vulnerable", &measure, error) ||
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

/* The last line in which the fuzzer complains, else its last line. */
static char *last_words(const char *log)
{
    g_autoptr(Input) input = input_open(log, NULL);
    g_autoptr(GPtrArray) lines = input ? input_lines(input, NULL) : NULL;
    const char *found = lines && lines->len ? lines->pdata[lines->len - 1] : "";
    for (guint i = lines ? MAX(lines->len, 40) - 40 : 0; lines && i < lines->len; i++)
        if (strstr(lines->pdata[i], "ABORT :") || strstr(lines->pdata[i], "ERROR"))
            found = lines->pdata[i];
    g_autoptr(GRegex) colour = g_regex_new("\\e\\[[0-9;?]*[a-zA-Z]", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(colour, found, -1, 0, "", 0, NULL);
}

static bool report(Cli *cli, const json_t *result, GError **error)
{
    const char *reason = json_text_at(result, "reason");
    g_autofree char *log = g_build_filename(cli->output, LOG_FILE, NULL);
    bool has_exited = g_str_equal(reason, "fuzzer_exited"),
         ran_none = json_number_at(result, has_exited ? "own_inputs" : "inputs") == 0;
    g_autofree char *words = has_exited ? last_words(log) : NULL;
    if (has_exited && ran_none)
        return fail(error,
                    "the fuzzer ended with status %.0f before an input reached a probe; is the "
                    "target built with vpfuzz cc? %s says: %s",
                    json_number_at(result, "fuzzer_status"), log, words);
    if (ran_none && !g_str_equal(reason, "interrupted"))
        return fail(error, "no input reached a probe; is the target built with vpfuzz cc? See %s",
                    log);
    cli_say(cli, "Stopped: %s%s", reason,
            json_at(result, "others_go_on") ? "; the other instances go on" : "");
    if (has_exited)
        cli_say(cli, "The fuzzer ended with status %.0f: %s",
                json_number_at(result, "fuzzer_status"), words);
    if (!json_at(result, "others_go_on"))
        status_show(cli, result);
    cli_say(cli, "Wrote %s", cli->output);
    return !g_str_equal(reason, "stalled") ||
           fail(error,
                "the fuzzer stalled: it ran no more inputs, so this is no saturation; see %s", log);
}

bool run_run(Cli *cli, GError **error)
{
    Options o = {0};
    RunOptions run;
    if (!parse_options(cli, &o, &run, error))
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
    g_autoptr(json_t) result = supervise(&run, cli->warnings, error);
    return result && report(cli, result, error);
}
