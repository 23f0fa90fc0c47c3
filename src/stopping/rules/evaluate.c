#include "stopping/rules/evaluate.h"

#include "stopping/rules/tune.h"

/* Of the budgets' time. A smaller gain is within chance. */
#define USEFUL_RATIO 0.95

Evaluation evaluate_stops(const GPtrArray *trials, const Tick *const *stops, bool is_held_out,
                          size_t jobs)
{
    CostPoint cost = cost_of_stops(trials, stops);
    return (Evaluation){.cost = cost,
                        .budget_s = tune_budgets_time_s(trials, cost.kept, is_held_out, jobs),
                        .is_per_subject = true};
}

Evaluation evaluate_strategy(const Replay *replay, const Strategy *strategy, const GArray *curves,
                             size_t jobs)
{
    Evaluation evaluation = {.cost = cost_of_stops(replay->trials, strategy->stops)};
    evaluation.is_per_subject =
        strategy_is_rule(strategy) && rule_knows_any_subject(replay->options->rule, replay->trials);

    if (evaluation.is_per_subject) {
        g_autoptr(GPtrArray) trials = trials_knowing_bugs(replay->trials);
        evaluation.budget_s = tune_budgets_time_s(trials, evaluation.cost.kept, false, jobs);
    } else {
        evaluation.budget_s = curve_at(curves_budget(curves), evaluation.cost.kept).mean_s;
    }
    return evaluation;
}

bool evaluation_shows_no_gain(const Evaluation *evaluation)
{
    return evaluation->cost.mean_s > USEFUL_RATIO * evaluation->budget_s;
}

static const Strategy *most_saving_strategy(const Replay *replay, double keep)
{
    const GPtrArray *trials = replay->trials;
    const Strategy *best = NULL;

    for (guint i = 0; i < replay->strategies->len; i++) {
        const Strategy *strategy = replay_strategy(replay, i);
        if (cost_of_stops(trials, strategy->stops).kept < keep)
            continue;

        if (!best || cpu_saved_s(trials, strategy->stops) > cpu_saved_s(trials, best->stops))
            best = strategy;
    }
    return best;
}

const Strategy *evaluate_main_strategy(const Replay *replay, double keep)
{
    const Strategy *rule = replay_rule_strategy(replay);
    if (rule)
        return rule;

    const Strategy *forecast = replay_forecast_strategy(replay);
    if (forecast)
        return forecast;

    return most_saving_strategy(replay, keep);
}
