#include "stopping/rules/replay.h"

#include "base/table.h"

#include <math.h>

bool strategy_is_rule(const Strategy *strategy)
{
    return strategy->by_trial != NULL;
}

bool strategy_is_forecast(const Strategy *strategy)
{
    return strategy->criterion.worth_s > 0;
}

const Criterion *strategy_criterion(const Strategy *strategy, size_t trial)
{
    return strategy_is_rule(strategy) ? &strategy->by_trial[trial] : &strategy->criterion;
}

double strategy_setting_s(const Strategy *strategy)
{
    /* Only one of the three is set. */
    const Criterion *criterion = &strategy->criterion;
    return criterion->window_s + criterion->worth_s + criterion->budget_s;
}

static void strategy_clear(void *data)
{
    Strategy *strategy = data;
    g_free(strategy->by_trial);
    g_free(strategy->stops);
}

/* Finds the strategy's stops, and takes it over. */
static void add_strategy(Replay *replay, Strategy strategy)
{
    bool applies = false;
    strategy.stops = g_new0(const Tick *, replay->trials->len);

    for (guint i = 0; i < replay->trials->len; i++) {
        const Criterion *criterion = strategy_criterion(&strategy, i);
        const Trial *trial = replay->trials->pdata[i];
        if (criterion_applies(criterion, trial)) {
            strategy.stops[i] = criterion_stop(criterion, trial);
            applies = true;
        }
    }

    if (applies)
        g_array_append_val(replay->strategies, strategy);
    else
        strategy_clear(&strategy);
}

static void add_criterion(Replay *replay, const char *label, Criterion criterion)
{
    add_strategy(replay, (Strategy){.label = label, .criterion = criterion});
}

static void add_measure(Replay *replay, Measure measure)
{
    const GArray *windows_s = replay->options->windows_s;
    const GArray *epsilons = replay->options->epsilons;

    for (guint i = 0; i < windows_s->len; i++) {
        for (guint j = 0; j < epsilons->len; j++) {
            Criterion criterion = {.measure = measure,
                                   .window_s = g_array_index(windows_s, double, i),
                                   .epsilon = g_array_index(epsilons, double, j)};
            add_criterion(replay, measure_names[measure], criterion);
        }
    }
}

static void add_bug_windows(Replay *replay, const GArray *windows_s)
{
    for (guint i = 0; i < windows_s->len; i++) {
        Criterion criterion = {.watches_bugs = true,
                               .window_s = g_array_index(windows_s, double, i)};
        add_criterion(replay, "bugs", criterion);
    }
}

static void add_budgets(Replay *replay, const GArray *budgets_s)
{
    for (guint i = 0; i < budgets_s->len; i++) {
        Criterion criterion = {.budget_s = g_array_index(budgets_s, double, i)};
        add_criterion(replay, "budget", criterion);
    }
}

static void add_worths(Replay *replay, const GArray *worths_s, const Forecaster *forecaster)
{
    for (guint i = 0; i < worths_s->len; i++) {
        Criterion criterion = {.worth_s = g_array_index(worths_s, double, i),
                               .forecaster = forecaster};
        add_criterion(replay, "forecast", criterion);
    }
}

static void add_rule(Replay *replay, const Rule *rule)
{
    Criterion *by_trial = g_new(Criterion, replay->trials->len);
    for (guint i = 0; i < replay->trials->len; i++) {
        const Trial *trial = replay->trials->pdata[i];
        by_trial[i] = *rule_criterion(rule, trial->subject);
    }

    Strategy strategy = {
        .label = "rule", .criterion = {.window_s = NAN, .epsilon = NAN}, .by_trial = by_trial};
    add_strategy(replay, strategy);
}

Replay *replay_new(const GPtrArray *trials, const ReplayOptions *options)
{
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){.trials = trials,
                       .options = options,
                       .strategies = g_array_new(false, false, sizeof(Strategy))};
    g_array_set_clear_func(replay->strategies, strategy_clear);

    for (Measure measure = 0; measure < N_MEASURES; measure++)
        add_measure(replay, measure);
    if (options->by_bugs)
        add_bug_windows(replay, options->windows_s);
    add_budgets(replay, options->budgets_s);
    add_worths(replay, options->worths_s, options->forecaster);
    if (options->rule)
        add_rule(replay, options->rule);

    return replay;
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;

    g_array_unref(replay->strategies);
    g_free(replay);
}

const Strategy *replay_rule_strategy(const Replay *replay)
{
    for (guint i = 0; i < replay->strategies->len; i++)
        if (strategy_is_rule(replay_strategy(replay, i)))
            return replay_strategy(replay, i);
    return NULL;
}

const Strategy *replay_forecast_strategy(const Replay *replay)
{
    for (guint i = 0; i < replay->strategies->len; i++)
        if (strategy_is_forecast(replay_strategy(replay, i)))
            return replay_strategy(replay, i);
    return NULL;
}

static double smallest(const GArray *numbers)
{
    double least = INFINITY;
    for (guint i = 0; i < numbers->len; i++)
        least = MIN(least, g_array_index(numbers, double, i));
    return least;
}

bool replay_can_stop_early(const Replay *replay)
{
    const ReplayOptions *options = replay->options;
    if (options->rule || options->worths_s->len || options->budgets_s->len)
        return true;

    return smallest(options->windows_s) < trials_longest_s(replay->trials);
}

GArray *replay_curves(const Replay *replay, size_t jobs)
{
    CurveOptions options = {.epsilon = smallest(replay->options->epsilons),
                            .with_intervals = true,
                            .forecaster = replay->options->forecaster,
                            .jobs = jobs};
    return curves_new(replay->trials, &options);
}

static void put_stop(GString *out, const Replay *replay, const Strategy *strategy, size_t index)
{
    const Trial *trial = replay->trials->pdata[index];
    const Criterion *criterion = strategy_criterion(strategy, index);
    const Tick *stop = strategy->stops[index];
    double window_s =
        strategy_is_rule(strategy) ? criterion->window_s : strategy_setting_s(strategy);

    table_put_text(out, trial->subject);
    table_put_text(out, trial->fuzzer);
    table_put_text(out, trial->name);
    table_put_text(out, strategy->label);
    table_put_number(out, window_s);
    table_put_number(out, criterion->epsilon);
    table_put_number(out, stop->time_s);
    table_put_number(out, trial_end(trial)->time_s);
    table_put_number(out, stop->bugs);
    table_put_number(out, trial_end(trial)->bugs);
    table_end_row(out);
}

GString *replay_table(const Replay *replay)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "subject fuzzer trial measure window_s epsilon stop_s length_s "
                          "bugs_at_stop bugs_at_end");

    for (guint trial = 0; trial < replay->trials->len; trial++) {
        for (guint i = 0; i < replay->strategies->len; i++) {
            const Strategy *strategy = replay_strategy(replay, i);
            if (strategy->stops[trial])
                put_stop(out, replay, strategy, trial);
        }
    }
    return out;
}
