#include "stop/completion.h"
#include "stop/tune_kinds.h"

#include <math.h>

/* With less to judge by, the simpler kind is the safer one. */
#define MIN_TRIALS_FOR_RATES 8
#define MIN_BUGS_FOR_RATES 20
#define BISECTIONS 8

/* Held-out time, as a share of what a fixed budget needs for as many bugs. */
static double held_out_cost(const GPtrArray *trials, TuneOptions options, RuleKind kind,
                            const Curve *budget)
{
    options.kind = kind;
    g_autofree const Tick **stops = tune_held_out(trials, trials, &options);
    CostPoint cost = cost_of_stops(trials, stops);
    return cost.mean_s / curve_at(budget, cost.kept).mean_s;
}

static bool rates_win(const GPtrArray *trials, const TuneOptions *options)
{
    if (trials->len < MIN_TRIALS_FOR_RATES ||
        trials_bugs(trials, 0, trials->len) < MIN_BUGS_FOR_RATES)
        return false;

    g_autoptr(GArray) curves = curves_new(trials, &(CurveOptions){.jobs = options->jobs});
    return held_out_cost(trials, *options, RULE_RATE, curves_budget(curves)) <
           held_out_cost(trials, *options, RULE_WINDOW, curves_budget(curves));
}

Rule *tune_rule(const GPtrArray *recorded, const TuneOptions *options)
{
    g_autoptr(GPtrArray) trials = completion_apply(recorded);
    Rule *rule = tune_windows(trials, options);

    if (options->kind == RULE_RATE || (options->kind == RULE_BEST && rates_win(trials, options)))
        tune_rates(rule, trials, options);
    return rule;
}

GPtrArray *tune_half(const GPtrArray *trials, size_t half)
{
    GPtrArray *seen = g_ptr_array_new();
    for (size_t i = half; i < trials->len; i += 2)
        g_ptr_array_add(seen, trials->pdata[i]);
    return seen;
}

static const Tick *stop_under(const Rule *rule, const Trial *trial)
{
    return criterion_stop(rule_criterion(rule, trial->subject), trial);
}

const Tick **tune_stops(const GPtrArray *trials, const Rule *rule)
{
    const Tick **stops = g_new(const Tick *, trials->len);
    for (guint i = 0; i < trials->len; i++)
        stops[i] = stop_under(rule, trials->pdata[i]);
    return stops;
}

const Tick **tune_held_out(const GPtrArray *for_even, const GPtrArray *for_odd,
                           const TuneOptions *options)
{
    if (for_even->len < 2)
        return NULL;

    const Tick **stops = g_new(const Tick *, for_even->len);
    for (size_t half = 0; half < 2; half++) {
        const GPtrArray *trials = half ? for_odd : for_even;
        g_autoptr(GPtrArray) seen = tune_half(trials, half);
        g_autoptr(Rule) rule = tune_rule(seen, options);
        for (size_t i = 1 - half; i < trials->len; i += 2)
            stops[i] = stop_under(rule, trials->pdata[i]);
    }
    return stops;
}

static CostPoint cost_of_budgets(const GPtrArray *trials, const TuneOptions *options,
                                 bool is_held_out)
{
    g_autoptr(Rule) rule = is_held_out ? NULL : tune_windows(trials, options);
    g_autofree const Tick **stops =
        rule ? tune_stops(trials, rule) : tune_held_out(trials, trials, options);
    return cost_of_stops(trials, stops);
}

/* Budgets seldom keep just the share that they were tuned for, so that share is searched. */
double tune_budgets_time_s(const GPtrArray *trials, double kept, bool is_held_out, size_t jobs)
{
    TuneOptions options = {.keep = 1, .kind = RULE_BUDGET, .jobs = jobs};
    CostPoint more = cost_of_budgets(trials, &options, is_held_out), less = {0};
    double low = 0, high = 1;

    /* Where even those fall short, only the whole length is sure to keep enough. */
    if (more.kept < kept) {
        g_autofree const Tick **ends = g_new(const Tick *, trials->len);
        for (guint i = 0; i < trials->len; i++)
            ends[i] = trial_end(trials->pdata[i]);
        less = more;
        more = cost_of_stops(trials, ends);
        low = high;
    }

    for (int i = 0; i < BISECTIONS && low < high; i++) {
        options.keep = (low + high) / 2;
        CostPoint cost = cost_of_budgets(trials, &options, is_held_out);
        if (cost.kept >= kept) {
            more = cost;
            high = options.keep;
        } else {
            less = cost;
            low = options.keep;
        }
    }

    if (less.mean_s == 0 || !(more.kept > less.kept))
        return more.mean_s;
    return less.mean_s + (more.mean_s - less.mean_s) * (kept - less.kept) / (more.kept - less.kept);
}
