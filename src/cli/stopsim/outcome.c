#include "cli/stopsim/outcome.h"

#include <math.h>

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
                 strategy->by_trial ? "" : duration_text(strategy->criterion.window_s).text);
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

char *cost_beside_budget(CostPoint cost, const GArray *curves, TimeUnit unit)
{
    double budget_s = curve_at(curves_budget(curves), cost.kept).mean_s;
    return g_strdup_printf(
        "keeps %.1f%% of the bugs in %s a trial; a fixed budget needs %s for as many (ratio %.3f)",
        100 * cost.kept, time_text(unit, cost.mean_s).text, time_text(unit, budget_s).text,
        cost.mean_s / budget_s);
}

GPtrArray *outcome_verdict(const Outcome *o)
{
    GPtrArray *sentences = strings_new();
    if (!o->curves->len) {
        strings_add(sentences, "No trial is known to have found a bug, so the ways of stopping "
                               "cannot be compared at equal cost.");
        return sentences;
    }
    const Curve *budget = curves_budget(o->curves), *best = (Curve *)o->curves->data;
    for (const Curve *curve = best; curve < budget; curve++)
        if (curve_at(curve, o->keep).mean_s < curve_at(best, o->keep).mean_s)
            best = curve;
    CostPoint point = curve_at(best, o->keep);
    g_autofree char *saturation =
        best == budget ? g_strdup("")
                       : g_strdup_printf("saturation of %s (window %s), %s; ", best->label,
                                         time_text(o->unit, point.setting).text,
                                         time_text(o->unit, point.mean_s).text);
    g_ptr_array_add(
        sentences,
        g_strdup_printf(
            "To keep %g%% of the bugs: %sa fixed budget, %s. Both are set in hindsight.",
            100 * o->keep, saturation, time_text(o->unit, curve_at(budget, o->keep).mean_s).text));
    if (o->rule) {
        g_autofree char *cost = cost_beside_budget(cost_of_stops(o->replay->trials, o->rule->stops),
                                                   o->curves, o->unit);
        g_ptr_array_add(sentences, g_strdup_printf("This rule %s.", cost));
    }
    return sentences;
}
