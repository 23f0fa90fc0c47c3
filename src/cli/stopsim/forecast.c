#include "base/table.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"
#include "cli/worth.h"
#include "forecast/forecast_file.h"

#include <math.h>

#define TRIALS_SHOWN 5
#define AGE_SLACK_S 1e-6

typedef struct {
    Forecaster forecaster;
    double at_s, ahead_s; /* NaN for their defaults */
    GString *table;
    GPtrArray *sentences;
    GHashTable *caveats; /* a tally */
    size_t forecasts, too_short, without_crashes;
    double expected_bugs, ahead_in_all_s;
} Forecasting;

/* Crashes that cannot be told apart leave it unknown. */
static double known_bugs(const Tick *tick)
{
    bool has_only_crashes = !(tick->bugs > 0) && tick->values[MEASURE_CRASHES] > 0;
    return has_only_crashes ? NAN : fmax(tick->bugs, 0);
}

static void put_row(GString *out, const Trial *trial, const Past *past, const Forecast *f)
{
    const double numbers[] = {
        f->age_s,         f->ahead_s,   known_bugs(trial_sample(trial, past->samples - 1)),
        f->expected_bugs, f->low,       f->high,
        f->chance_of_bug, f->next_bug_s};

    table_put_text(out, trial->subject);
    table_put_text(out, trial->fuzzer);
    table_put_text(out, trial->name);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        table_put_number(out, round(numbers[i] * 1e6) / 1e6);
}

static void add_trial(Forecasting *f, const Trial *trial)
{
    Past past = past_at(trial, isnan(f->at_s) ? INFINITY : f->at_s);
    if (!past.samples || tick_age_s(trial_end(trial)) + AGE_SLACK_S < f->at_s) {
        f->too_short++;
        return;
    }
    if (!past_is_known(trial)) {
        f->without_crashes++;
        return;
    }

    past.age_s = fmax(past.age_s, f->at_s);
    Forecast forecast =
        forecast_ahead(&f->forecaster, &past, isnan(f->ahead_s) ? past.age_s : f->ahead_s);
    g_autofree char *caveat = forecast_caveat(&f->forecaster, &past);
    put_row(f->table, trial, &past, &forecast);
    table_put_number(f->table, caveat != NULL);
    table_end_row(f->table);

    if (caveat)
        tally_add(f->caveats, caveat, 1);
    f->expected_bugs += forecast.expected_bugs;
    f->ahead_in_all_s += forecast.ahead_s;
    if (f->forecasts++ >= TRIALS_SHOWN)
        return;

    g_autofree char *sentence = forecast_sentence(&forecast);
    g_ptr_array_add(f->sentences, g_strdup_printf("%s/%s/%s. %s", trial->subject, trial->fuzzer,
                                                  trial->name, sentence));
}

static void show(Cli *cli, const Forecasting *f)
{
    for (guint i = 0; i < f->sentences->len; i++)
        cli_say(cli, "%s", (char *)f->sentences->pdata[i]);
    if (f->forecasts > 1)
        cli_say(cli,
                "All %zu trials together, in another %s: %.1f bugs that are new to their trial.",
                f->forecasts, cpu_time_text(f->ahead_in_all_s).text, f->expected_bugs);

    g_autoptr(GPtrArray) caveats = tally_ranking(f->caveats);
    for (guint i = 0; i < caveats->len; i++)
        cli_say(cli, "Trials outside what the forecast knows: %zu; %s.",
                tally_get(f->caveats, caveats->pdata[i]), (char *)caveats->pdata[i]);
    if (f->too_short)
        cli_say(cli, "Left out, since they have no sample by that age or end before it: %zu",
                f->too_short);
    if (f->without_crashes)
        cli_say(cli, "Left out, since they do not record their crashes: %zu", f->without_crashes);
}

static bool write_forecasts(Cli *cli, Forecasting *f, const GPtrArray *trials, GError **error)
{
    g_autoptr(GString) table = f->table = g_string_new(NULL);
    g_autoptr(GPtrArray) sentences = f->sentences = strings_new();
    g_autoptr(GHashTable) caveats = f->caveats = string_map_new(NULL);

    table_put_header(table, "subject fuzzer trial age_s ahead_s bugs expected_bugs low high "
                            "chance_of_bug next_bug_s outside");
    for (guint i = 0; i < trials->len; i++)
        add_trial(f, trials->pdata[i]);

    const char *path = cli->operands->pdata[0];
    if (!f->forecasts && f->without_crashes)
        return fail(error, "%s: no trial records its crashes; add a crashes.csv, even an empty one",
                    path);
    if (!f->forecasts)
        return fail(error, "%s: no trial has a sample by %s of CPU time and lasts that long", path,
                    duration_text(f->at_s).text);

    show(cli, f);
    return cli_write(cli, cli->output, g_steal_pointer(&table), error);
}

bool run_forecast(Cli *cli, GError **error)
{
    LoadingOptions loading = {.predictions = "none", .needs_only_bugs = true};
    char *at = NULL, *ahead = NULL, *path = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("at", &at, "DURATION",
                    "Judge each trial as it stood after this CPU time (default: its end)"),
        OPTION_TEXT("ahead", &ahead, "DURATION", "For this much more CPU time (default: its age)"),
        FORECAST_OPTION(&path), BUG_RULE_OPTIONS(&loading), G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = options,
                     .default_output = "forecast.csv",
                     .output_help = "Write the forecasts here (default: forecast.csv)",
                     .min_operands = 1,
                     .max_operands = G_MAXSIZE};

    Forecasting f = {.at_s = NAN, .ahead_s = NAN};
    if (!cli_parse(cli, &syntax, error) || !cli_span("--at", at, &f.at_s, error) ||
        !cli_span("--ahead", ahead, &f.ahead_s, error) ||
        !forecaster_load(path, &f.forecaster, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, cli->operands, &loading, error);
    return campaigns && write_forecasts(cli, &f, campaigns->trials, error);
}
