#include "stopping/rules/tune.h"

#include "stopping/rules/completion.h"
#include "stopping/rules/tune_kinds.h"

/* With less to judge by, the simpler kind is the safer one. */
#define MIN_TRIALS_FOR_RATES 8
#define MIN_BUGS_FOR_RATES 20

#define BISECTIONS 8

/* Held-out time, as a share of what a fixed budget needs for as many bugs. */
static double held_out_ratio(const GPtrArray *trials, TuneOptions options, RuleKind kind,
                             const Curve *budget)
{
    options.kind = kind;
    g_autofree const Tick **stops = tune_held_out(trials, trials, &options);

    CostPoint cost = cost_of_stops(trials, stops);
    return cost.mean_s / curve_at(budget, cost.kept).mean_s;
}

static bool rates_beat_windows(const GPtrArray *trials, const TuneOptions *options)
{
    if (trials->len < MIN_TRIALS_FOR_RATES)
        return false;
    if (trials_bugs(trials, 0, trials->len) < MIN_BUGS_FOR_RATES)
        return false;

    g_autoptr(GArray) curves = curves_new(trials, &(CurveOptions){.jobs = options->jobs});
    double rate_ratio = held_out_ratio(trials, *options, RULE_RATE, curves_budget(curves));
    double window_ratio = held_out_ratio(trials, *options, RULE_WINDOW, curves_budget(curves));
    return rate_ratio < window_ratio;
}

static bool should_use_rates(const GPtrArray *trials, const TuneOptions *options)
{
    if (options->kind == RULE_BEST)
        return rates_beat_windows(trials, options);
    return options->kind == RULE_RATE;
}

Rule *tune_rule(const GPtrArray *recorded, const TuneOptions *options)
{
    g_autoptr(GPtrArray) trials = completion_apply(recorded);

    /* A rule of rates takes its fallback and its floors from the rule of windows. */
    Rule *rule = tune_windows(trials, options);
    if (should_use_rates(trials, options))
        tune_rates(rule, trials, options);
    return rule;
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

GPtrArray *tune_half(const GPtrArray *trials, size_t half)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = half; i < trials->len; i += N_HALVES)
        g_ptr_array_add(chosen, trials->pdata[i]);
    return chosen;
}

const Tick **tune_held_out(const GPtrArray *for_even, const GPtrArray *for_odd,
                           const TuneOptions *options)
{
    if (for_even->len < N_HALVES)
        return NULL;

    const Tick **stops = g_new(const Tick *, for_even->len);
    for (size_t half = 0; half < N_HALVES; half++) {
        const GPtrArray *trials = half == 0 ? for_even : for_odd;
        g_autoptr(GPtrArray) training = tune_half(trials, half);
        g_autoptr(Rule) rule = tune_rule(training, options);

        size_t other_half = 1 - half;
        for (size_t i = other_half; i < trials->len; i += N_HALVES)
            stops[i] = stop_under(rule, trials->pdata[i]);
    }
    return stops;
}

static CostPoint cost_of_budgets(const GPtrArray *trials, const TuneOptions *options,
                                 bool is_held_out)
{
    g_autofree const Tick **stops = NULL;
    if (is_held_out) {
        stops = tune_held_out(trials, trials, options);
    } else {
        g_autoptr(Rule) rule = tune_windows(trials, options);
        stops = tune_stops(trials, rule);
    }

    return cost_of_stops(trials, stops);
}

static CostPoint cost_of_whole_trials(const GPtrArray *trials)
{
    g_autofree const Tick **no_stops = g_new0(const Tick *, trials->len);
    return cost_of_stops(trials, no_stops);
}

/* `less` keeps under the share `kept`, or is all zeroes when no such point was met. */
static double interpolate_time_s(CostPoint less, CostPoint more, double kept)
{
    if (less.mean_s == 0 || !(more.kept > less.kept))
        return more.mean_s;

    return less.mean_s + (more.mean_s - less.mean_s) * (kept - less.kept) / (more.kept - less.kept);
}

/* Budgets seldom keep just the share that they were tuned for, so bisection finds the share to tune
 * them for. */
double tune_budgets_time_s(const GPtrArray *trials, double kept, bool is_held_out, size_t jobs)
{
    TuneOptions options = {.keep = 1, .kind = RULE_BUDGET, .jobs = jobs};
    CostPoint longest = cost_of_budgets(trials, &options, is_held_out);

    /* Where even the longest budgets fall short, only the whole length is sure to keep enough. */
    if (longest.kept < kept)
        return interpolate_time_s(longest, cost_of_whole_trials(trials), kept);

    CostPoint less = {0};
    CostPoint more = longest;
    double low = 0;
    double high = 1;
    for (int i = 0; i < BISECTIONS; i++) {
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

    return interpolate_time_s(less, more, kept);
}
