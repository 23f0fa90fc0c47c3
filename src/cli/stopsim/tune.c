#include "stop/tune.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/outcome.h"

#include <math.h>

/* Of `count` trials from `first`. */
static void add_cost(Grid *grid, const GPtrArray *trials, const Tick *const *stops, size_t first,
                     size_t count, TimeUnit unit)
{
    const GPtrArray part = {trials->pdata + first, count};
    CostPoint cost = stops ? cost_of_stops(&part, stops + first) : (CostPoint){NAN, NAN, NAN};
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
    g_autofree char *fallback = criterion_text(&rule->fallback), *names = strings_summary(poor, 20);
    cli_say(cli, "Other subjects stop when: %s", fallback);
    if (poor->len)
        cli_say(cli,
                "Too few bugs to learn from, so these run at least until coverage saturates over a "
                "24th of the campaign's length: %s",
                names);
}

static void show_rule(Cli *cli, const GPtrArray *trials, const Rule *rule,
                      const TuneOptions *options)
{
    g_autofree const Tick **tuned = g_new(const Tick *, trials->len);
    for (guint i = 0; i < trials->len; i++)
        tuned[i] = criterion_stop(rule_criterion(rule, ((Trial *)trials->pdata[i])->subject),
                                  trials->pdata[i]);
    g_autofree const Tick **held_out = tune_held_out(trials, options);
    show_subjects(cli, trials, rule, tuned, held_out);
    g_autoptr(GArray) curves = curves_new(trials, 0, false, cli->jobs);
    if (!curves->len) {
        cli_say(cli, "No trial found a bug, so the rule only waits for coverage to saturate.");
        return;
    }
    g_autofree char *seen =
        cost_beside_budget(cost_of_stops(trials, tuned), curves, time_unit_for(trials));
    cli_say(cli, "On the trials it was tuned on, which flatters it, the rule %s.", seen);
    g_autofree char *unseen = held_out ? cost_beside_budget(cost_of_stops(trials, held_out), curves,
                                                            time_unit_for(trials))
                                       : NULL;
    if (unseen)
        cli_say(cli,
                "Tuned on half of the trials and replayed on the others, both ways round, it %s.",
                unseen);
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

bool run_tune(Cli *cli, GError **error)
{
    LoadingOptions loading = {0};
    char *keep = NULL, *kind_name = NULL;
    gboolean each_subject = false;
    const GOptionEntry entries[] = {
        OPTION_TEXT("keep", &keep, "SHARE",
                    "The share of all subjects' bugs to keep (default: 0.9)"),
        OPTION_FLAG("each-subject", &each_subject, "Keep that share of each subject's bugs"),
        OPTION_TEXT("kind", &kind_name, "KIND",
                    "window, rate for a fitted rate of new bugs, or best of the two on held-out "
                    "trials (default: best)"),
        LOADING_OPTIONS(&loading), G_OPTION_ENTRY_NULL};
    if (!cli_parse(cli,
                   &(Syntax){entries, NULL, "rule.json", "Write the rule here (default: rule.json)",
                             1, .max_operands = G_MAXSIZE},
                   error))
        return false;
    size_t kind = RULE_BEST;
    if (!cli_choice("--kind", kind_name, "best window rate", &kind, error))
        return false;
    TuneOptions options = {DEFAULT_KEEP, each_subject, (RuleKind)kind, cli->jobs};
    g_autoptr(Campaigns) campaigns = cli_share("--keep", keep, &options.keep, error)
                                         ? loading_read(cli, cli->operands, &loading, error)
                                         : NULL;
    if (!campaigns)
        return false;
    g_autoptr(GPtrArray) trials = trials_knowing_bugs(campaigns->trials);
    const char *path = cli->operands->pdata[0];
    if (!trials->len)
        return fail(error,
                    "%s: the bugs of every trial are unknown, so there is nothing to tune for; add "
                    "a crashes.csv with reports or bug ids",
                    path);
    bool shares_measure = false;
    for (Measure measure = 0; measure < N_MEASURES; measure++)
        shares_measure |= trials_having(trials, 0, trials->len, measure) == trials->len;
    if (!shares_measure)
        return fail(
            error, "%s: the trials have no measure in common; tune on campaigns of one kind", path);
    g_autoptr(Rule) rule = tune_rule(trials, &options);
    if (!note_counting(cli, rule, trials, campaigns, &loading, error) ||
        !cli_write(cli, cli->output, rule_to_json(rule), error))
        return false;
    show_rule(cli, trials, rule, &options);
    return true;
}
