#include "base/table.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"
#include "cli/worth.h"
#include "forecast/fit.h"
#include "forecast/forecast_file.h"
#include "forecast/sharing_replay.h"

#include <math.h>

#define DEFAULT_REPEATS 20
#define MAX_REPEATS 10000
#define LAST_STEP (SHARING_STEPS - 1)

static GString *sharing_table(const SharingOutcome *outcome, double each_s)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "policy cpu_s bugs subjects_with_bug");

    for (Policy policy = N_POLICIES; policy-- > 0;) {
        for (size_t step = 0; step < SHARING_STEPS; step++) {
            const SharingCurve *curve = &outcome->curves[policy];
            table_put_text(out, policy_names[policy]);
            table_put_number(out, each_s * (double)(step + 1) / SHARING_STEPS);
            table_put_number(out, round(curve->bugs[step] * 1e4) / 1e4);
            table_put_number(out, round(curve->subjects_with_bug[step] * 1e4) / 1e4);
            table_end_row(out);
        }
    }
    return out;
}

static void show(Cli *cli, const SharingOutcome *outcome, double each_s, const Tariff *tariff)
{
    const SharingCurve *equal = &outcome->curves[POLICY_EQUAL];
    const SharingCurve *forecast = &outcome->curves[POLICY_FORECAST];
    cli_say(cli, "Fleets, one for each experiment and fuzzer: %.0f, of %.3g subjects each.",
            outcome->fleets, outcome->subjects);
    cli_say(cli,
            "With %s a subject, an equal split finds %.1f distinct bugs in %.1f subjects, and the "
            "forecast %.1f in %.1f.",
            cpu_time_text(each_s).text, equal->bugs[LAST_STEP], equal->subjects_with_bug[LAST_STEP],
            forecast->bugs[LAST_STEP], forecast->subjects_with_bug[LAST_STEP]);

    /* The equal split may have had its last bug long before its end. */
    double ours = sharing_budget_for(forecast, equal->bugs[LAST_STEP]);
    double theirs = sharing_budget_for(equal, equal->bugs[LAST_STEP]);
    if (isnan(ours)) {
        cli_say(cli, "So the forecast does no better than an equal split here.");
        return;
    }

    cli_say(cli,
            "The forecast has the equal split's bugs after %.2f of the budget, and the equal split "
            "after %.2f.",
            ours, theirs);
    g_autofree char *saving =
        tariff_saving_text(tariff, (theirs - ours) * each_s * outcome->subjects);
    if (ours < theirs)
        cli_say(cli, "That saves a fleet %s.", saving);
}

static GPtrArray *trials_naming_bugs(const GPtrArray *trials)
{
    GPtrArray *naming = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++)
        if (((Trial *)trials->pdata[i])->crashes && trial_knows_bugs(trials->pdata[i]))
            g_ptr_array_add(naming, trials->pdata[i]);
    return naming;
}

static GHashTable *fit_without_each(const GPtrArray *trials, GError **error)
{
    g_autoptr(GHashTable) fits = string_map_new(g_free);

    for (size_t first = 0, count; first < trials->len; first += count) {
        const char *subject = ((Trial *)trials->pdata[first])->subject;
        g_autoptr(GPtrArray) others = g_ptr_array_new();
        count = trials_group_size(trials, first, false);
        for (size_t i = 0; i < trials->len; i++)
            if (i < first || i >= first + count)
                g_ptr_array_add(others, trials->pdata[i]);

        Forecaster *fit = g_new(Forecaster, 1);
        g_hash_table_insert(fits, g_strdup(subject), fit);
        if (!forecast_fit(others, fit))
            return fail_null(
                error, "--leave-out: the subjects other than %s have no bugs to fit on", subject);
    }
    return g_steal_pointer(&fits);
}

static bool replay_fleets(Cli *cli, const GPtrArray *all_trials, SharingOptions *options,
                          bool leaves_out, const Tariff *tariff, GError **error)
{
    g_autoptr(GPtrArray) trials = trials_naming_bugs(all_trials);
    if (!trials->len || trials_group_size(trials, 0, false) == trials->len)
        return fail(error, "%s: a fleet needs trials of two or more subjects that name their bugs",
                    (char *)cli->operands->pdata[0]);

    g_autoptr(GHashTable) fits = leaves_out ? fit_without_each(trials, error) : NULL;
    if (leaves_out && !fits)
        return false;

    options->own_forecasters = fits;
    SharingOutcome outcome = sharing_replay(trials, options);
    if (outcome.ran_dry)
        warning_add(cli->warnings,
                    "the trials end before the budget does in %zu replays; choose a shorter --each",
                    outcome.ran_dry);

    show(cli, &outcome, options->each_s, tariff);
    return cli_write(cli, cli->output, sharing_table(&outcome, options->each_s), error);
}

bool run_fleet(Cli *cli, GError **error)
{
    LoadingOptions loading = {.predictions = "none", .needs_only_bugs = true};
    Tariff tariff = {0};
    char *each = NULL, *seed_text = NULL, *repeats = NULL, *path = NULL;
    gboolean leaves_out = false;
    const GOptionEntry entries[] = {
        OPTION_TEXT("each", &each, "DURATION",
                    "The CPU time that an equal split gives each subject"),
        OPTION_TEXT("repeats", &repeats, "N",
                    "Average this many orders of the trials (default: 20)"),
        OPTION_TEXT("seed", &seed_text, "N", "For those orders (default: 1)"),
        OPTION_FLAG("leave-out", &leaves_out,
                    "Judge each subject by a forecast that is fitted on the other subjects"),
        FORECAST_OPTION(&path),
        BUG_RULE_OPTIONS(&loading),
        TARIFF_OPTIONS(&tariff),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries,
                     .default_output = "sharing.csv",
                     .output_help = "Write the curves here (default: sharing.csv)",
                     .min_operands = 1,
                     .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;
    if (!each)
        return misuse(error, "give the CPU time for each subject, as in --each 23h");

    Forecaster forecaster;
    SharingOptions options = {.repeats = DEFAULT_REPEATS, .forecaster = &forecaster};
    size_t seed = 1;
    if (!cli_span("--each", each, &options.each_s, error) ||
        !cli_count("--repeats", repeats, 1, MAX_REPEATS, &options.repeats, error) ||
        !cli_count("--seed", seed_text, 0, G_MAXUINT32, &seed, error) ||
        !tariff_parse(&tariff, error) || !forecaster_load(path, &forecaster, error))
        return false;

    options.seed = seed;
    g_autoptr(Campaigns) campaigns = loading_read(cli, cli->operands, &loading, error);
    return campaigns && replay_fleets(cli, campaigns->trials, &options, leaves_out, &tariff, error);
}
