#include "stopping/rules/tradeoff.h"

#include "base/table.h"

#include <math.h>

#define DECIMALS 6
#define HOUR_S 3600

const char *const baseline_names[N_BASELINES] = {
    [AGAINST_END] = "end",
    [AGAINST_CRASHES] = "crashes",
    [AGAINST_FUNCTIONS] = "functions",
};

static bool is_saturation_of(const Criterion *criterion, Measure measure)
{
    return criterion->window_s > 0 && !criterion->watches_bugs && criterion->measure == measure;
}

/* Another strategy that watches the baseline's measure at the same window and epsilon, or NULL. */
static const Strategy *find_baseline(const Replay *replay, const Strategy *strategy,
                                     Baseline baseline)
{
    Measure measure = baseline == AGAINST_CRASHES ? MEASURE_CRASHES : MEASURE_FUNCTIONS;

    for (guint i = 0; i < replay->strategies->len; i++) {
        const Strategy *other = replay_strategy(replay, i);
        if (other == strategy || !is_saturation_of(&other->criterion, measure))
            continue;

        if (other->criterion.window_s == strategy->criterion.window_s &&
            other->criterion.epsilon == strategy->criterion.epsilon)
            return other;
    }
    return NULL;
}

static void add_trial(Tradeoff *tradeoff, const Trial *trial, const Tick *stop,
                      const Tick *baseline_stop)
{
    double saved_s = baseline_stop->time_s - stop->time_s;
    summary_add(&tradeoff->saved_s, saved_s);
    summary_add(&tradeoff->saved_share, saved_s / trial_end(trial)->time_s);

    double missed = baseline_stop->bugs - stop->bugs;
    summary_add(&tradeoff->missed, missed);
    if (trial->subject_bugs > 0)
        summary_add(&tradeoff->missed_share, missed / trial->subject_bugs);
}

Tradeoff tradeoff_measure(const Replay *replay, const Strategy *strategy, Baseline baseline,
                          size_t first, size_t count)
{
    Tradeoff tradeoff = {0};

    const Strategy *other = NULL;
    if (baseline != AGAINST_END) {
        other = find_baseline(replay, strategy, baseline);
        if (!other)
            return tradeoff;
    }

    for (size_t i = first; i < first + count; i++) {
        const Trial *trial = replay->trials->pdata[i];
        const Tick *baseline_stop = other ? other->stops[i] : trial_end(trial);
        if (strategy->stops[i] && baseline_stop)
            add_trial(&tradeoff, trial, strategy->stops[i], baseline_stop);
    }
    return tradeoff;
}

static void put_figures(GString *out, const Tradeoff *tradeoff)
{
    table_put_rounded(out, tradeoff->saved_s.count, DECIMALS);
    table_put_rounded(out, tradeoff->saved_s.mean / HOUR_S, DECIMALS);
    table_put_rounded(out, summary_deviation(&tradeoff->saved_s) / HOUR_S, DECIMALS);
    table_put_rounded(out, tradeoff->saved_share.mean, DECIMALS);
    table_put_rounded(out, summary_mean(&tradeoff->missed), DECIMALS);
    table_put_rounded(out, summary_deviation(&tradeoff->missed), DECIMALS);
    table_put_rounded(out, summary_mean(&tradeoff->missed_share), DECIMALS);
}

static void put_group(GString *out, const Replay *replay, const char *subject, const char *fuzzer,
                      size_t first, size_t count)
{
    for (guint i = 0; i < replay->strategies->len; i++) {
        const Strategy *strategy = replay_strategy(replay, i);

        for (Baseline baseline = 0; baseline < N_BASELINES; baseline++) {
            Tradeoff tradeoff = tradeoff_measure(replay, strategy, baseline, first, count);
            if (tradeoff.saved_s.count == 0)
                continue;

            table_put_text(out, subject);
            table_put_text(out, fuzzer);
            table_put_text(out, strategy->label);
            table_put_number(out, strategy_setting_s(strategy));
            table_put_number(out, strategy->criterion.epsilon);
            table_put_text(out, baseline_names[baseline]);
            put_figures(out, &tradeoff);
            table_end_row(out);
        }
    }
}

GString *tradeoff_table(const Replay *replay)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "subject fuzzer measure window_s epsilon against trials hours_saved "
                          "hours_saved_sd time_share_saved "
                          "bugs_missed bugs_missed_sd bug_share_missed");

    for (size_t first = 0, count; first < replay->trials->len; first += count) {
        count = trials_group_size(replay->trials, first, true);
        const Trial *trial = replay->trials->pdata[first];
        put_group(out, replay, trial->subject, trial->fuzzer, first, count);
    }

    put_group(out, replay, "all", "all", 0, replay->trials->len);
    return out;
}
