#include "stop/replay.h"

#include "base/table.h"

#include <math.h>

const char *const baseline_names[N_BASELINES] = {"end", "crashes", "functions"};

static void strategy_clear(void *data)
{
    Strategy *strategy = data;
    g_free(strategy->by_trial);
    g_free(strategy->stops);
}

static const Criterion *criterion_for(const Strategy *strategy, size_t trial)
{
    return strategy->by_trial ? &strategy->by_trial[trial] : &strategy->criterion;
}

static void add_strategy(Replay *replay, Strategy strategy)
{
    bool applies = false;
    strategy.stops = g_new0(const Tick *, replay->trials->len);
    for (guint i = 0; i < replay->trials->len; i++) {
        const Criterion *criterion = criterion_for(&strategy, i);
        const Trial *trial = replay->trials->pdata[i];
        if (criterion_applies(criterion, trial))
            strategy.stops[i] = criterion_stop(criterion, trial);
        applies |= strategy.stops[i] != NULL;
    }
    if (applies)
        g_array_append_val(replay->strategies, strategy);
    else
        strategy_clear(&strategy);
}

Replay *replay_new(const GPtrArray *trials, const GArray *windows, const GArray *epsilons)
{
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){trials, g_array_new(false, false, sizeof(Strategy))};
    g_array_set_clear_func(replay->strategies, strategy_clear);
    for (Measure measure = 0; measure < N_MEASURES; measure++)
        for (guint w = 0; w < windows->len; w++)
            for (guint e = 0; e < epsilons->len; e++) {
                Criterion criterion = {.measure = measure,
                                       .window_s = g_array_index(windows, double, w),
                                       .epsilon = g_array_index(epsilons, double, e)};
                add_strategy(replay,
                             (Strategy){.label = measure_names[measure], .criterion = criterion});
            }
    return replay;
}

void replay_add(Replay *replay, const char *label, Criterion criterion)
{
    add_strategy(replay, (Strategy){.label = label, .criterion = criterion});
}

double strategy_setting_s(const Strategy *strategy)
{
    const Criterion *c = &strategy->criterion;
    return c->window_s + c->worth_s + c->budget_s;
}

void replay_add_rule(Replay *replay, Criterion *by_trial)
{
    add_strategy(replay, (Strategy){.label = "rule",
                                    .criterion = {.window_s = NAN, .epsilon = NAN},
                                    .by_trial = by_trial});
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    g_array_unref(replay->strategies);
    g_free(replay);
}

GString *replay_table(const Replay *replay)
{
    GString *out = g_string_new(NULL);
    table_put_header(
        out,
        "subject fuzzer trial measure window_s epsilon stop_s length_s bugs_at_stop bugs_at_end");
    for (guint t = 0; t < replay->trials->len; t++)
        for (guint s = 0; s < replay->strategies->len; s++) {
            const Trial *trial = replay->trials->pdata[t];
            const Strategy *strategy = &g_array_index(replay->strategies, Strategy, s);
            const Tick *stop = strategy->stops[t];
            if (!stop)
                continue;
            table_put_text(out, trial->subject);
            table_put_text(out, trial->fuzzer);
            table_put_text(out, trial->name);
            table_put_text(out, strategy->label);
            const double numbers[] = {strategy->by_trial ? strategy->by_trial[t].window_s
                                                         : strategy_setting_s(strategy),
                                      criterion_for(strategy, t)->epsilon,
                                      stop->time_s,
                                      trial_end(trial)->time_s,
                                      stop->bugs,
                                      trial_end(trial)->bugs};
            for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
                table_put_number(out, numbers[i]);
            table_end_row(out);
        }
    return out;
}

static const Strategy *find_baseline(const Replay *replay, const Strategy *strategy,
                                     Baseline baseline)
{
    Measure measure = baseline == AGAINST_CRASHES ? MEASURE_CRASHES : MEASURE_FUNCTIONS;
    for (guint i = 0; i < replay->strategies->len; i++) {
        const Strategy *other = &g_array_index(replay->strategies, Strategy, i);
        if (other != strategy && other->criterion.window_s > 0 && !other->criterion.watches_bugs &&
            other->criterion.measure == measure &&
            other->criterion.window_s == strategy->criterion.window_s &&
            other->criterion.epsilon == strategy->criterion.epsilon)
            return other;
    }
    return NULL;
}

Tradeoff replay_tradeoff(const Replay *replay, const Strategy *strategy, Baseline baseline,
                         size_t first, size_t count)
{
    Tradeoff tradeoff = {0};
    const Strategy *other =
        baseline == AGAINST_END ? NULL : find_baseline(replay, strategy, baseline);
    for (size_t i = first; (other || baseline == AGAINST_END) && i < first + count; i++) {
        const Trial *trial = replay->trials->pdata[i];
        const Tick *ours = strategy->stops[i], *theirs = other ? other->stops[i] : trial_end(trial);
        if (!ours || !theirs)
            continue;
        summary_add(&tradeoff.stop_s, ours->time_s);
        summary_add(&tradeoff.saved_s, theirs->time_s - ours->time_s);
        summary_add(&tradeoff.saved_share,
                    (theirs->time_s - ours->time_s) / trial_end(trial)->time_s);
        summary_add(&tradeoff.missed, theirs->bugs - ours->bugs);
        summary_add(&tradeoff.missed_share, trial->subject_bugs > 0
                                                ? (theirs->bugs - ours->bugs) / trial->subject_bugs
                                                : NAN);
    }
    return tradeoff;
}

static void put_tradeoffs(GString *out, const Replay *replay, const char *subject,
                          const char *fuzzer, size_t first, size_t count)
{
    for (guint s = 0; s < replay->strategies->len; s++)
        for (Baseline baseline = 0; baseline < N_BASELINES; baseline++) {
            const Strategy *strategy = &g_array_index(replay->strategies, Strategy, s);
            Tradeoff t = replay_tradeoff(replay, strategy, baseline, first, count);
            if (t.saved_s.count == 0)
                continue;
            table_put_text(out, subject);
            table_put_text(out, fuzzer);
            table_put_text(out, strategy->label);
            table_put_number(out, strategy_setting_s(strategy));
            table_put_number(out, strategy->criterion.epsilon);
            table_put_text(out, baseline_names[baseline]);
            const double numbers[] = {t.saved_s.count,
                                      t.saved_s.mean / 3600,
                                      summary_deviation(&t.saved_s) / 3600,
                                      t.saved_share.mean,
                                      summary_mean(&t.missed),
                                      summary_deviation(&t.missed),
                                      summary_mean(&t.missed_share)};
            for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
                table_put_number(out, round(numbers[i] * 1e6) / 1e6);
            table_end_row(out);
        }
}

GString *replay_tradeoff_table(const Replay *replay)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "subject fuzzer measure window_s epsilon against trials hours_saved "
                          "hours_saved_sd time_share_saved "
                          "bugs_missed bugs_missed_sd bug_share_missed");
    for (size_t first = 0, count; first < replay->trials->len; first += count) {
        const Trial *trial = replay->trials->pdata[first];
        put_tradeoffs(out, replay, trial->subject, trial->fuzzer, first,
                      count = trials_group_size(replay->trials, first, true));
    }
    put_tradeoffs(out, replay, "all", "all", 0, replay->trials->len);
    return out;
}
