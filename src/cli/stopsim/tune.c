#include "stop/tune.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/outcome.h"
#include "stop/completion.h"

#include <math.h>

/* A smaller gain is within chance. */
#define USEFUL_RATIO 0.95

typedef struct {
    LoadingOptions loading;
    TuneOptions options;
    Tariff tariff;
    double length_s;
} Request;

/* Of `count` trials from `first`. */
static void add_cost(Grid *grid, const GPtrArray *trials, const Tick *const *stops, size_t first,
                     size_t count, TimeUnit unit)
{
    const GPtrArray part = {.pdata = trials->pdata + first, .len = count};
    CostPoint cost = stops ? cost_of_stops(&part, stops + first) : (CostPoint){.kept = NAN};
    grid_add_percent(grid, cost.kept);
    grid_add(grid, "%s", stops ? time_text(unit, cost.mean_s).text : "");
}

static void show_subjects(Cli *cli, const GPtrArray *trials, const Rule *rule,
                          const Tick *const *tuned, const Tick *const *held_out)
{
    g_autoptr(Grid) grid = grid_new("<subject|>bugs|>kept|>in|>held out: kept|>in|<stop when");
    g_autoptr(GPtrArray) poor = strings_new();

    for (size_t first = 0, count; first < trials->len; first += count) {
        const char *subject = ((Trial *)trials->pdata[first])->subject;
        const Criterion *criterion = rule_criterion(rule, subject);
        g_autofree char *text = criterion_text(criterion);
        count = trials_group_size(trials, first, false);

        grid_add(grid, "%s", subject);
        grid_add(grid, "%.0f", trials_bugs(trials, first, count));
        add_cost(grid, trials, tuned, first, count, time_unit_for(trials));
        add_cost(grid, trials, held_out, first, count, time_unit_for(trials));
        grid_add(grid, "%s", text);
        if (criterion->floor_window_s > 0)
            strings_add(poor, subject);
    }
    cli_show(cli, grid);

    g_autofree char *fallback = criterion_text(&rule->fallback);
    g_autofree char *names = strings_summary(poor, 20);
    cli_say(cli, "Other subjects stop when: %s", fallback);
    if (poor->len)
        cli_say(cli,
                "Too few bugs to learn from, so these run at least until coverage saturates over a "
                "24th of the campaign's length: %s",
                names);
}

static void show_held_out(Cli *cli, const GPtrArray *trials, const Tick *const *stops,
                          const Tariff *tariff)
{
    CostPoint cost = cost_of_stops(trials, stops);
    double budgets_s = tune_budgets_time_s(trials, cost.kept, true, cli->jobs);
    g_autofree char *text = cost_beside_budget(cost, "a budget for each subject, tuned alike,",
                                               budgets_s, time_unit_for(trials));
    cli_say(cli, "Tuned on half of the trials and replayed on the others, both ways round, it %s.",
            text);
    if (cost.mean_s > USEFUL_RATIO * budgets_s)
        cli_say(cli, "So this rule does no better than a fixed budget, or by under 5%%. --kind "
                     "budget tunes one.");

    g_autofree char *saving = tariff_saving_text(tariff, cpu_saved_s(trials, stops));
    cli_say(cli, "Against running to the end, that saves %s.", saving);
}

static void show_rule(Cli *cli, const GPtrArray *trials, const Rule *rule,
                      const Tick *const *held_out, const Tariff *tariff)
{
    size_t stopped_early = completion_count(trials);
    if (stopped_early)
        cli_say(cli,
                "Stopped early: %zu of %u trials. The bugs that they would have found in up to %s "
                "are estimated from the rate until then, and are in every figure below.",
                stopped_early, trials->len,
                time_text(time_unit_for(trials), trials_longest_s(trials)).text);

    g_autofree const Tick **tuned = tune_stops(trials, rule);
    show_subjects(cli, trials, rule, tuned, held_out);
    if (trials_bugs(trials, 0, trials->len) == 0) {
        cli_say(cli, "No trial found a bug, so the rule only waits for coverage to saturate.");
        return;
    }

    CostPoint cost = cost_of_stops(trials, tuned);
    g_autofree char *seen = cost_beside_budget(
        cost, "a budget for each subject", tune_budgets_time_s(trials, cost.kept, false, cli->jobs),
        time_unit_for(trials));
    cli_say(cli, "On the trials it was tuned on, which flatters it, the rule %s.", seen);
    if (held_out)
        show_held_out(cli, trials, held_out, tariff);
    else
        cli_say(cli,
                "With one trial, nothing can be held out: record more before you trust this rule.");
}

/* A subject that was never seen gets the lowest cutoff of those that were. */
static bool note_counting(Cli *cli, Rule *rule, const GPtrArray *trials, const Campaigns *campaigns,
                          const LoadingOptions *loading, GError **error)
{
    rule->unit = ((Trial *)trials->pdata[0])->unit;
    for (guint i = 1; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (trial->unit != rule->unit && trial_has(trial, MEASURE_COVERAGE))
            warning_add(cli->warnings, "some trials count %s as coverage and others %s",
                        unit_names[rule->unit], unit_names[trial->unit]);
    }

    for (guint i = 0; i < campaigns->flaggings->len; i++) {
        const Flagging *flagging = campaigns->flaggings->pdata[i];
        rule->cutoff = fmin(rule->cutoff, flagging->cutoff);
        if (flagging->bug_functions)
            g_hash_table_insert(rule->cutoffs, g_strdup(flagging->subject),
                                g_memdup2(&flagging->cutoff, sizeof(double)));
    }
    return loading_bug_rule(loading, &rule->bug_rule, error);
}

static void note_rates(Rule *rule, const GPtrArray *trials)
{
    g_autoptr(GArray) laws = power_laws_fit(trials);

    for (size_t first = 0, subject = 0; first < trials->len;
         first += trials_group_size(trials, first, false))
        g_hash_table_insert(rule->laws, g_strdup(((Trial *)trials->pdata[first])->subject),
                            g_memdup2(&g_array_index(laws, PowerLaw, subject++), sizeof(PowerLaw)));
}

static GPtrArray *complete(const Campaigns *campaigns, double length_s)
{
    g_autoptr(GPtrArray) trials = trials_knowing_bugs(campaigns->trials);
    completion_plan(trials, length_s);
    return completion_apply(trials);
}

/* A cutoff from the bugs is fitted too, so each half must choose its own. */
static GPtrArray *trials_as_half_sees_them(Cli *cli, const Request *request,
                                           const Campaigns *campaigns, size_t half,
                                           double *lowest_cutoff, GError **error)
{
    if (g_strcmp0(request->loading.cutoff, "bugs") != 0)
        return complete(campaigns, request->length_s);

    g_autoptr(GPtrArray) known = trials_knowing_bugs(campaigns->trials);
    g_autoptr(GPtrArray) seen = tune_half(known, half);
    g_autoptr(Campaigns) again = loading_read_again(cli, &request->loading, seen, error);
    for (guint i = 0; again && i < again->flaggings->len; i++)
        *lowest_cutoff = fmin(*lowest_cutoff, ((Flagging *)again->flaggings->pdata[i])->cutoff);
    return again ? complete(again, request->length_s) : NULL;
}

static bool check_trials(const GPtrArray *trials, const char *path, GError **error)
{
    if (!trials->len)
        return fail(error,
                    "%s: the bugs of every trial are unknown, so there is nothing to tune for; add "
                    "a crashes.csv with reports or bug ids",
                    path);

    for (Measure measure = 0; measure < N_MEASURES; measure++)
        if (trials_having(trials, 0, trials->len, measure) == trials->len)
            return true;
    return fail(error, "%s: the trials have no measure in common; tune on campaigns of one kind",
                path);
}

static bool parse_request(Cli *cli, Request *r, GError **error)
{
    char *keep = NULL, *kind_name = NULL, *length = NULL;
    gboolean each_subject = false;
    const GOptionEntry entries[] = {
        OPTION_TEXT("keep", &keep, "SHARE",
                    "The share of all subjects' bugs to keep (default: 0.9)"),
        OPTION_FLAG("each-subject", &each_subject, "Keep that share of each subject's bugs"),
        OPTION_TEXT("kind", &kind_name, "KIND",
                    "window, rate for a fitted rate of new bugs, best of the two on held-out "
                    "trials, or budget (default: best)"),
        OPTION_TEXT("length", &length, "DURATION",
                    "How long a trial runs if nothing stops it (default: as its subject's others)"),
        LOADING_OPTIONS(&r->loading),
        TARIFF_OPTIONS(&r->tariff),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries,
                     .default_output = "rule.json",
                     .output_help = "Write the rule here (default: rule.json)",
                     .min_operands = 1,
                     .max_operands = G_MAXSIZE};

    size_t kind = RULE_BEST;
    if (!cli_parse(cli, &syntax, error) ||
        !cli_choice("--kind", kind_name, "best window rate budget", &kind, error))
        return false;

    r->options = (TuneOptions){.keep = DEFAULT_KEEP,
                               .each_subject = each_subject,
                               .kind = (RuleKind)kind,
                               .jobs = cli->jobs};
    return cli_share("--keep", keep, &r->options.keep, error) &&
           cli_span("--length", length, &r->length_s, error) && tariff_parse(&r->tariff, error);
}

bool run_tune(Cli *cli, GError **error)
{
    Request request = {.length_s = NAN};
    if (!parse_request(cli, &request, error))
        return false;

    g_autoptr(Campaigns) campaigns = loading_read(cli, cli->operands, &request.loading, error);
    g_autoptr(GPtrArray) trials = campaigns ? complete(campaigns, request.length_s) : NULL;
    if (!trials || !check_trials(trials, cli->operands->pdata[0], error))
        return false;

    g_autoptr(Rule) rule = tune_rule(trials, &request.options);
    note_rates(rule, trials);
    if (!note_counting(cli, rule, trials, campaigns, &request.loading, error) ||
        !cli_write(cli, cli->output, rule_to_json(rule), error))
        return false;

    double cutoffs[2] = {NAN, NAN};
    g_autoptr(GPtrArray) for_even =
        trials_as_half_sees_them(cli, &request, campaigns, 0, &cutoffs[0], error);
    g_autoptr(GPtrArray) for_odd =
        for_even ? trials_as_half_sees_them(cli, &request, campaigns, 1, &cutoffs[1], error) : NULL;
    if (!for_odd)
        return false;

    g_autofree const Tick **held_out = tune_held_out(for_even, for_odd, &request.options);
    show_rule(cli, trials, rule, held_out, &request.tariff);
    if (held_out && !isnan(cutoffs[0]))
        cli_say(cli,
                "Held-out trials were scored with the cutoffs that each half chose: %g and %g at "
                "the lowest.",
                cutoffs[0], cutoffs[1]);
    return true;
}
