#include "stop/curves.h"
#include "stop/tune_kinds.h"

/* With less to judge by, the simpler kind is the safer one. */
#define MIN_TRIALS_FOR_RATES 8
#define MIN_BUGS_FOR_RATES 20

/* Held-out time, as a share of what a fixed budget needs for as many bugs. */
static double held_out_cost(const GPtrArray *trials, TuneOptions options, RuleKind kind,
                            const Curve *budget)
{
    options.kind = kind;
    g_autofree const Tick **stops = tune_held_out(trials, &options);
    CostPoint cost = cost_of_stops(trials, stops);
    return cost.mean_s / curve_at(budget, cost.kept).mean_s;
}

static bool rates_win(const GPtrArray *trials, const TuneOptions *options)
{
    if (trials->len < MIN_TRIALS_FOR_RATES ||
        trials_bugs(trials, 0, trials->len) < MIN_BUGS_FOR_RATES)
        return false;
    g_autoptr(GArray) curves = curves_new(trials, 0, false, options->jobs);
    return held_out_cost(trials, *options, RULE_RATE, curves_budget(curves)) <
           held_out_cost(trials, *options, RULE_WINDOW, curves_budget(curves));
}

Rule *tune_rule(const GPtrArray *trials, const TuneOptions *options)
{
    Rule *rule = tune_windows(trials, options);
    if (options->kind == RULE_RATE || (options->kind == RULE_BEST && rates_win(trials, options)))
        tune_rates(rule, trials, options);
    return rule;
}

const Tick **tune_held_out(const GPtrArray *trials, const TuneOptions *options)
{
    const Tick **stops = trials->len > 1 ? g_new(const Tick *, trials->len) : NULL;
    for (guint half = 0; stops && half < 2; half++) {
        g_autoptr(GPtrArray) seen = g_ptr_array_new();
        for (guint i = half; i < trials->len; i += 2)
            g_ptr_array_add(seen, trials->pdata[i]);
        g_autoptr(Rule) rule = tune_rule(seen, options);
        for (guint i = 1 - half; i < trials->len; i += 2)
            stops[i] = criterion_stop(rule_criterion(rule, ((Trial *)trials->pdata[i])->subject),
                                      trials->pdata[i]);
    }
    return stops;
}
