#include "cli/stopsim/outcome.h"

#include "stop/tune.h"

#include <math.h>

#define MAX_SENTENCES 8

static void add_spread(Grid *grid, const Summary *summary, double unit, int decimals,
                       const char *unknown)
{
    if (summary->count > 1)
        grid_add(grid, "%.*f ±%.*f", decimals, summary->mean / unit, decimals,
                 summary_deviation(summary) / unit);
    else
        grid_add_number(grid, summary_mean(summary) / unit, decimals, unknown);
}

Grid *outcome_tradeoff_grid(const Outcome *o, size_t first, size_t count)
{
    const char *unit = o->unit.name;
    g_autofree char *header =
        g_strdup_printf("<measure|>window|>epsilon|>%s saved|>bugs missed|>vs crashes: "
                        "%s|>bugs|>vs functions: %s|>bugs",
                        unit, unit, unit);
    Grid *grid = grid_new(header);
    for (guint i = 0; i < o->replay->strategies->len; i++) {
        const Strategy *strategy = &g_array_index(o->replay->strategies, Strategy, i);
        if (replay_tradeoff(o->replay, strategy, AGAINST_END, first, count).saved_s.count == 0)
            continue;
        grid_add(grid, "%s", strategy->label);
        grid_add(grid, "%s",
                 strategy->by_trial ? "" : duration_text(strategy_setting_s(strategy)).text);
        grid_add_number(grid, strategy->criterion.epsilon,
                        fmod(strategy->criterion.epsilon, 1) > 0 ? 2 : 0, "");
        for (Baseline baseline = 0; baseline < N_BASELINES; baseline++) {
            Tradeoff tradeoff = replay_tradeoff(o->replay, strategy, baseline, first, count);
            add_spread(grid, &tradeoff.saved_s, o->unit.seconds, o->unit.seconds > 1, "");
            add_spread(grid, &tradeoff.missed, 1, count > 1 ? 2 : 0,
                       tradeoff.saved_s.count > 0 ? "unknown" : "");
        }
    }
    return grid;
}

const char *curve_title(const Curve *curve)
{
    return g_str_equal(curve->label, "budget") ? "fixed budget" : curve->label;
}

Grid *outcome_cost_grid(const Outcome *o)
{
    static const int percents[] = {80, 90, 95, 100};
    Grid *grid = grid_new("<stop by|>80% of bugs|>90%|>95%|>100%");
    for (guint i = 0; i < o->curves->len; i++) {
        const Curve *curve = &g_array_index(o->curves, Curve, i);
        grid_add(grid, "%s", curve_title(curve));
        for (size_t p = 0; p < G_N_ELEMENTS(percents); p++) {
            ShortText time = time_text(o->unit, curve_at(curve, percents[p] / 100.0).mean_s);
            double low = curve->low_s[percents[p] - 1] / o->unit.seconds,
                   high = curve->high_s[percents[p] - 1] / o->unit.seconds;
            int decimals = o->unit.seconds > 1;
            if (isnan(low))
                grid_add(grid, "%s", time.text);
            else
                grid_add(grid, "%s (%.*f-%.*f)", time.text, decimals, low, decimals, high);
        }
    }
    return grid;
}

char *cost_beside_budget(CostPoint cost, const char *budget_name, double budget_s, TimeUnit unit)
{
    return g_strdup_printf(
        "keeps %.1f%% of the bugs in %s a trial; %s needs %s for as many (ratio %.3f)",
        100 * cost.kept, time_text(unit, cost.mean_s).text, budget_name,
        time_text(unit, budget_s).text, cost.mean_s / budget_s);
}

static void add_best_way(const Outcome *o, GPtrArray *sentences)
{
    const Curve *budget = curves_budget(o->curves), *best = (Curve *)o->curves->data;
    for (const Curve *curve = best; curve < budget; curve++)
        if (curve_at(curve, o->keep).mean_s < curve_at(best, o->keep).mean_s)
            best = curve;

    CostPoint point = curve_at(best, o->keep);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "To keep %g%% of the bugs: ", 100 * o->keep);
    if (g_str_equal(best->label, "forecast"))
        g_string_append_printf(text, "the forecast (worth %s), ",
                               time_text(o->unit, point.setting).text);
    else if (best != budget)
        g_string_append_printf(text, "saturation of %s (window %s), ", best->label,
                               time_text(o->unit, point.setting).text);
    if (best != budget)
        g_string_append_printf(text, "%s; ", time_text(o->unit, point.mean_s).text);

    g_string_append_printf(text, "a fixed budget, %s. Both are set in hindsight.",
                           time_text(o->unit, curve_at(budget, o->keep).mean_s).text);
    g_ptr_array_add(sentences, g_string_free(text, false));
}

/* A rule that knows each subject stands beside budgets that do. */
static char *strategy_cost(const Outcome *o, const Strategy *strategy)
{
    CostPoint cost = cost_of_stops(o->replay->trials, strategy->stops);
    if (strategy != o->rule || !o->rule_knows_subjects)
        return cost_beside_budget(cost, "a fixed budget",
                                  curve_at(curves_budget(o->curves), cost.kept).mean_s, o->unit);

    g_autoptr(GPtrArray) trials = trials_knowing_bugs(o->replay->trials);
    return cost_beside_budget(cost, "a budget for each subject, set in hindsight,",
                              tune_budgets_time_s(trials, cost.kept, false, o->jobs), o->unit);
}

static char *strategy_name(const Strategy *strategy)
{
    if (strategy->by_trial)
        return g_strdup("This rule");
    if (strategy->criterion.worth_s > 0)
        return g_strdup_printf("--worth %s", duration_text(strategy->criterion.worth_s).text);
    if (strategy->criterion.budget_s > 0)
        return g_strdup_printf("A budget of %s", duration_text(strategy->criterion.budget_s).text);
    return g_strdup_printf("Saturation of %s over %s", strategy->label,
                           duration_text(strategy->criterion.window_s).text);
}

/* The user's rule or first worth; else the window that saves most and keeps enough. */
static const Strategy *chosen_strategy(const Outcome *o)
{
    const GPtrArray *trials = o->replay->trials;
    const Strategy *chosen = NULL;

    for (guint i = 0; !o->rule && i < o->replay->strategies->len; i++) {
        const Strategy *strategy = &g_array_index(o->replay->strategies, Strategy, i);
        if (strategy->criterion.worth_s > 0)
            return strategy;
        if (cost_of_stops(trials, strategy->stops).kept < o->keep)
            continue;
        if (!chosen || cpu_saved_s(trials, strategy->stops) > cpu_saved_s(trials, chosen->stops))
            chosen = strategy;
    }
    return o->rule ? o->rule : chosen;
}

static void add_saving(const Outcome *o, GPtrArray *sentences)
{
    const Strategy *strategy = chosen_strategy(o);
    double saved_s = strategy ? cpu_saved_s(o->replay->trials, strategy->stops) : 0;
    if (!strategy || !(saved_s > 0))
        return;

    g_autofree char *name = strategy_name(strategy);
    g_autofree char *saving = tariff_saving_text(o->tariff, saved_s);
    g_ptr_array_add(sentences, g_strdup_printf("%s would have saved %s.", name, saving));
}

GPtrArray *outcome_verdict(const Outcome *o)
{
    GPtrArray *sentences = strings_new();
    if (o->curves->len)
        add_best_way(o, sentences);
    else
        strings_add(sentences, "No trial is known to have found a bug, so the ways of stopping "
                               "cannot be compared at equal cost.");

    for (guint i = 0; o->curves->len && i < o->replay->strategies->len; i++) {
        const Strategy *strategy = &g_array_index(o->replay->strategies, Strategy, i);
        if (!(strategy->by_trial || strategy->criterion.worth_s > 0) ||
            sentences->len > MAX_SENTENCES)
            continue;

        g_autofree char *name = strategy_name(strategy);
        g_autofree char *cost = strategy_cost(o, strategy);
        g_ptr_array_add(sentences, g_strdup_printf("%s %s.", name, cost));
    }

    add_saving(o, sentences);
    return sentences;
}
