#include "cli/stopsim/commands.h"
#include "cli/stopsim/outcome.h"
#include "forecast/forecast_file.h"
#include "stop/rule.h"

#include <math.h>

#define MAX_LIST_ITEMS 1000

typedef struct {
    LoadingOptions loading;
    Tariff tariff;
    gboolean by_bugs;
    char *windows, *epsilons, *worths, *budgets, *forecast, *rule, *keep, *tradeoff, *curves, *html;
} Options;

/* Repeats are dropped. */
static bool parse_list(const char *flag, const char *text, bool are_windows, GArray *values,
                       GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    if (!*words || g_strv_length(words) > MAX_LIST_ITEMS)
        return misuse(error, "%s: expected 1 to %d values joined by commas", flag, MAX_LIST_ITEMS);
    for (char **word = words; *word; word++) {
        double value = 0;
        if (are_windows ? !cli_span(flag, g_strstrip(*word), &value, error)
                        : !cli_amount(flag, g_strstrip(*word), &value, error))
            return false;
        guint at = 0;
        while (at < values->len && g_array_index(values, double, at) != value)
            at++;
        if (at == values->len)
            g_array_append_val(values, value);
    }
    return true;
}

static bool add_rule(Cli *cli, Replay *replay, const Rule *rule, const char *path, GError **error)
{
    g_autofree Criterion *by_trial = g_new(Criterion, replay->trials->len);
    g_autoptr(GPtrArray) unseen = strings_new();
    for (guint i = 0; i < replay->trials->len; i++) {
        const Trial *trial = replay->trials->pdata[i];
        const Criterion *criterion = rule_criterion(rule, trial->subject);
        Measure measure = criterion_measure(criterion, trial);
        if (measure == MEASURE_COVERAGE && rule->knows_unit && rule->unit != trial->unit)
            warning_add(cli->warnings, "%s: was tuned on %s, and is applied to the %s of %s", path,
                        unit_names[rule->unit], unit_names[trial->unit], trial->subject);
        if (!criterion_applies(criterion, trial))
            return fail(error, "%s: needs the measure %s, which %s/%s/%s lacks%s", path,
                        measure_names[measure], trial->subject, trial->fuzzer, trial->name,
                        measure == MEASURE_VULNERABLE ? "; pass --predictions"
                                                      : "; tune a rule on campaigns of this kind");
        if (criterion == &rule->fallback &&
            (!unseen->len || !g_str_equal(unseen->pdata[unseen->len - 1], trial->subject)))
            strings_add(unseen, trial->subject);
        by_trial[i] = *criterion;
    }
    g_autofree char *names = strings_summary(unseen, 5);
    cli_say(cli, "Read %s%s%s", path, unseen->len ? "; its default applies to " : "", names);
    replay_add_rule(replay, g_steal_pointer(&by_trial));
    return true;
}

static void show_tradeoffs(Cli *cli, const Outcome *outcome)
{
    g_autoptr(Grid) tradeoffs = outcome_tradeoff_grid(outcome, 0, outcome->replay->trials->len);
    cli_say(cli, "Time saved and bugs missed in a trial, against running to the end and against "
                 "other measures:");
    cli_show(cli, tradeoffs);
}

static void show_costs(Cli *cli, const Outcome *outcome)
{
    if (outcome->curves->len) {
        g_autoptr(Grid) costs = outcome_cost_grid(outcome);
        cli_say(cli, "At equal cost, the mean time of a trial that keeps a share of the bugs%s:",
                isnan(curves_budget(outcome->curves)->low_s[0]) ? "" : ", with 95% intervals");
        cli_show(cli, costs);
    }
    g_autoptr(GPtrArray) verdict = outcome_verdict(outcome);
    for (guint i = 0; i < verdict->len; i++)
        cli_say(cli, "%s", (char *)verdict->pdata[i]);
}

static bool write_outputs(Cli *cli, const Options *o, const Outcome *outcome, GError **error)
{
    return cli_write(cli, cli->output, replay_table(outcome->replay), error) &&
           (!o->tradeoff ||
            cli_write(cli, o->tradeoff, replay_tradeoff_table(outcome->replay), error)) &&
           (!o->curves || cli_write(cli, o->curves, curves_table(outcome->curves), error)) &&
           (!o->html || cli_write(cli, o->html, outcome_page(outcome), error));
}

static bool parse_options(Cli *cli, Options *o, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_TEXT("window", &o->windows, "LIST",
                    "How long a measure must stay flat (default: 2h,4h,6h,8h)"),
        OPTION_TEXT("epsilon", &o->epsilons, "LIST",
                    "How much it may grow and still count as flat (default: 0,1,2)"),
        OPTION_TEXT("worth", &o->worths, "LIST",
                    "Also stop once the next bug is expected to cost more CPU time than this"),
        FORECAST_OPTION(&o->forecast),
        OPTION_TEXT("budget", &o->budgets, "LIST", "Also stop at these fixed times"),
        OPTION_FLAG("by-bugs", &o->by_bugs, "Also stop after a window without a new bug"),
        OPTION_TEXT("rule", &o->rule, "FILE", "Also apply a rule from stopsim tune"),
        OPTION_TEXT("keep", &o->keep, "SHARE",
                    "The share of bugs that the summary compares at (default: 0.9)"),
        LOADING_OPTIONS(&o->loading),
        TARIFF_OPTIONS(&o->tariff),
        OPTION_TEXT("tradeoff", &o->tradeoff, "FILE",
                    "Write the trade-off of each subject and fuzzer"),
        OPTION_TEXT("curves", &o->curves, "FILE",
                    "Write the curves of bugs kept against time spent"),
        OPTION_TEXT("html", &o->html, "FILE",
                    "Write a page with the curves, the trade-off and timelines"),
        G_OPTION_ENTRY_NULL};
    return cli_parse(cli,
                     &(Syntax){options, NULL, "stops.csv",
                               "Write the stop times here (default: stops.csv)", 1,
                               .max_operands = G_MAXSIZE},
                     error);
}

static bool add_worths(Cli *cli, Replay *replay, const Forecaster *forecaster, const GArray *worths,
                       GError **error)
{
    guint before = replay->strategies->len;
    for (guint i = 0; i < worths->len; i++)
        replay_add(
            replay, "forecast",
            (Criterion){.worth_s = g_array_index(worths, double, i), .forecaster = forecaster});

    return !worths->len || replay->strategies->len > before ||
           fail(error, "%s: --worth needs trials that record their crashes; add a crashes.csv",
                (char *)cli->operands->pdata[0]);
}

static bool knows_any_subject(const Rule *rule, const GPtrArray *trials)
{
    for (guint i = 0; rule && i < trials->len; i++)
        if (rule_criterion(rule, ((Trial *)trials->pdata[i])->subject) != &rule->fallback)
            return true;
    return false;
}

typedef struct {
    GArray *windows, *epsilons, *worths, *budgets; /* double */
    double keep;
    Forecaster forecaster;
} Settings;

static bool parse_settings(Options *o, Settings *s, GError **error)
{
    if (o->forecast && !o->worths)
        return misuse(error, "--forecast needs --worth");
    if (o->worths && !(parse_list("--worth", o->worths, true, s->worths, error) &&
                       forecaster_load(o->forecast, &s->forecaster, error)))
        return false;

    if (o->budgets && !parse_list("--budget", o->budgets, true, s->budgets, error))
        return false;

    return parse_list("--window", o->windows ? o->windows : "2h,4h,6h,8h", true, s->windows,
                      error) &&
           parse_list("--epsilon", o->epsilons ? o->epsilons : "0,1,2", false, s->epsilons,
                      error) &&
           cli_share("--keep", o->keep, &s->keep, error) && tariff_parse(&o->tariff, error);
}

static double smallest(const GArray *numbers)
{
    double least = INFINITY;
    for (guint i = 0; i < numbers->len; i++)
        least = MIN(least, g_array_index(numbers, double, i));
    return least;
}

static void add_baselines(Replay *replay, const Options *o, const Settings *s)
{
    for (guint i = 0; o->by_bugs && i < s->windows->len; i++)
        replay_add(
            replay, "bugs",
            (Criterion){.watches_bugs = true, .window_s = g_array_index(s->windows, double, i)});
    for (guint i = 0; i < s->budgets->len; i++)
        replay_add(replay, "budget", (Criterion){.budget_s = g_array_index(s->budgets, double, i)});
}

static bool replay_trials(Cli *cli, const Options *o, const Settings *s, const GPtrArray *trials,
                          GError **error)
{
    const Rule *rule = o->loading.rule;
    g_autoptr(Replay) replay = replay_new(trials, s->windows, s->epsilons);
    add_baselines(replay, o, s);
    if (!add_worths(cli, replay, &s->forecaster, s->worths, error) ||
        (rule && !add_rule(cli, replay, rule, o->rule, error)))
        return false;

    bool stops_any =
        rule || o->worths || o->budgets || smallest(s->windows) < trials_longest_s(trials);
    if (!stops_any)
        warning_add(
            cli->warnings,
            "no trial is longer than the shortest window, so none stops early; try --window %.0fs",
            ceil(trials_longest_s(trials) / 6));

    CurveOptions tracing = {.epsilon = smallest(s->epsilons),
                            .with_intervals = true,
                            .forecaster = o->worths ? &s->forecaster : NULL,
                            .jobs = cli->jobs};
    g_autoptr(GArray) curves = curves_new(trials, &tracing);
    Outcome outcome = {.replay = replay,
                       .curves = curves,
                       .rule_knows_subjects = knows_any_subject(rule, trials),
                       .tariff = &o->tariff,
                       .jobs = cli->jobs,
                       .keep = s->keep,
                       .unit = time_unit_for(trials)};
    if (rule)
        outcome.rule = &g_array_index(replay->strategies, Strategy, replay->strategies->len - 1);
    if (!write_outputs(cli, o, &outcome, error))
        return false;

    if (stops_any)
        show_tradeoffs(cli, &outcome);
    show_costs(cli, &outcome);
    return true;
}

bool run_replay(Cli *cli, GError **error)
{
    Options o = {0};
    g_autoptr(GArray) windows = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) epsilons = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) worths = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) budgets = g_array_new(false, false, sizeof(double));
    Settings settings = {.budgets = budgets,
                         .windows = windows,
                         .epsilons = epsilons,
                         .worths = worths,
                         .keep = DEFAULT_KEEP};
    if (!parse_options(cli, &o, error) || !parse_settings(&o, &settings, error))
        return false;

    g_autoptr(Rule) rule = o.rule ? rule_load(o.rule, error) : NULL;
    if (o.rule && !rule)
        return false;

    o.loading.rule = rule;
    g_autoptr(Campaigns) campaigns = loading_read(cli, cli->operands, &o.loading, error);
    return campaigns && replay_trials(cli, &o, &settings, campaigns->trials, error);
}
