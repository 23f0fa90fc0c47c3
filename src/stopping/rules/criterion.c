#include "stopping/rules/criterion.h"

#include "base/text.h"

#include <math.h>

/* Times with fractions do not subtract exactly. */
#define TIME_SLACK_S 1e-6

/* Bugs are none of a trial's measures, since a crash must be replayed to be a bug. */
#define MEASURE_BUGS N_MEASURES

static Measure coverage_measure(const Criterion *criterion, const Trial *trial)
{
    if (criterion->by_functions == FUNCTIONS_EVERYWHERE)
        return MEASURE_FUNCTIONS;
    if (criterion->by_functions == FUNCTIONS_IN_OWN_TRIALS && trial->is_own)
        return MEASURE_FUNCTIONS;
    return MEASURE_COVERAGE;
}

Measure criterion_measure(const Criterion *criterion, const Trial *trial)
{
    if (criterion->measure == MEASURE_COVERAGE)
        return coverage_measure(criterion, trial);
    return criterion->measure;
}

bool criterion_applies(const Criterion *criterion, const Trial *trial)
{
    if (criterion->worth_s > 0)
        return past_is_known(trial);
    if (criterion->watches_bugs)
        return trial_knows_bugs(trial);

    bool is_only_budget = criterion->window_s == 0 && criterion->rate.unit_s == 0;
    return is_only_budget || trial_has(trial, criterion_measure(criterion, trial));
}

static bool uses_coverage(const Criterion *criterion)
{
    return criterion->measure == MEASURE_COVERAGE || criterion->floor_window_s > 0;
}

bool criterion_uses_edges(const Criterion *criterion, const Trial *trial)
{
    return uses_coverage(criterion) && coverage_measure(criterion, trial) == MEASURE_COVERAGE &&
           trial->unit == UNIT_EDGES;
}

bool criterion_switch_to_edges(Criterion *criterion)
{
    bool names_functions =
        criterion->measure == MEASURE_FUNCTIONS || criterion->measure == MEASURE_VULNERABLE;
    bool means_functions = uses_coverage(criterion) && criterion->by_functions != FUNCTIONS_NOWHERE;

    if (names_functions)
        criterion->measure = MEASURE_COVERAGE;
    criterion->by_functions = FUNCTIONS_NOWHERE;

    return names_functions || means_functions;
}

char *criterion_text(const Criterion *criterion)
{
    GString *text = g_string_new(NULL);
    const char *measure = measure_names[criterion->measure];

    bool window_can_end_first =
        criterion->budget_s == 0 || criterion->window_s < criterion->budget_s;
    if (criterion->rate.unit_s > 0)
        g_string_append_printf(text, "the bug rate, fitted on age, bugs and %s, is too low",
                               measure);
    else if (criterion->window_s > 0 && window_can_end_first)
        g_string_append_printf(text, "%s up by at most %g in %s", measure, criterion->epsilon,
                               duration_text(criterion->window_s).text);

    if (criterion->budget_s > 0)
        g_string_append_printf(text, "%sat %s", text->len ? ", or " : "",
                               duration_text(criterion->budget_s).text);
    if (criterion->worth_s > 0)
        g_string_append_printf(text, "%sthe next bug is expected to cost over %s of CPU time",
                               text->len ? ", or " : "", duration_text(criterion->worth_s).text);
    if (criterion->floor_window_s > 0)
        g_string_append_printf(text, "; not before coverage is flat for %s",
                               duration_text(criterion->floor_window_s).text);

    return g_string_free(text, false);
}

static double value_at(const Tick *tick, Measure measure)
{
    return measure == MEASURE_BUGS ? tick->bugs : tick->values[measure];
}

/* Green Fuzzing, Definition 3: S(t_k) - S(t_j) <= epsilon. The paper has t_k - t_j equal to the
 * window. Our samples may be uneven, so t_j is the latest one at or before the window's start, and
 * time 0 is no sample. `before_window` counts those samples, and carries over from call to call. */
static bool is_saturated(const Trial *trial, const Tick *now, Measure measure, double window_s,
                         double epsilon, size_t *before_window)
{
    double window_start_s = now->time_s - window_s + TIME_SLACK_S;
    while (trial_sample(trial, *before_window) < now &&
           trial_sample(trial, *before_window)->time_s <= window_start_s)
        (*before_window)++;
    if (*before_window == 0)
        return false;

    const Tick *then = trial_sample(trial, *before_window - 1);
    return value_at(now, measure) - value_at(then, measure) <= epsilon;
}

void bug_rate_terms(const Tick *now, const Tick *last_gain, double unit_s,
                    double terms[N_RATE_TERMS])
{
    terms[TERM_AGE] = log(MAX(now->time_s / unit_s, 1));
    terms[TERM_FLAT] = log1p((now->time_s - last_gain->time_s) / unit_s);
    terms[TERM_BUGS] = fmax(now->bugs, 0);
}

static bool is_rate_below_threshold(const BugRate *rate, const Tick *now, const Tick *last_gain)
{
    double terms[N_RATE_TERMS];
    bug_rate_terms(now, last_gain, rate->unit_s, terms);

    double log_ratio = rate->level;
    for (size_t i = 0; i < N_RATE_TERMS; i++)
        log_ratio += rate->slopes[i] * terms[i];
    return log_ratio < 0;
}

/* Has coverage saturated over the floor's window, now or at any earlier sample? */
static bool pass_floor(Stopper *stopper, const Trial *trial, const Tick *now)
{
    if (stopper->floor_passed)
        return true;

    /* Where one kind of coverage is not recorded, the other stands in. */
    Measure coverage = coverage_measure(&stopper->criterion, trial);
    if (isnan(now->values[coverage]))
        coverage = coverage == MEASURE_COVERAGE ? MEASURE_FUNCTIONS : MEASURE_COVERAGE;

    stopper->floor_passed = is_saturated(trial, now, coverage, stopper->criterion.floor_window_s, 0,
                                         &stopper->before_floor_window);
    return stopper->floor_passed;
}

/* Takes in the next sample, and says whether to stop at it. */
static bool judge_next_sample(Stopper *stopper, const Trial *trial)
{
    const Criterion *criterion = &stopper->criterion;
    const Tick *now = trial_sample(trial, stopper->next);
    Measure measure = criterion->watches_bugs ? MEASURE_BUGS : criterion_measure(criterion, trial);

    if (value_at(now, measure) > value_at(trial_sample(trial, stopper->last_gain), measure))
        stopper->last_gain = stopper->next;
    if (criterion->worth_s > 0)
        past_advance(&stopper->past, trial);

    if (criterion->floor_window_s > 0 && !pass_floor(stopper, trial, now))
        return false;
    if (now->time_s + TIME_SLACK_S < trial->min_time_s)
        return false;

    stopper->stopped_by_forecast =
        criterion->worth_s > 0 &&
        forecast_says_stop(criterion->forecaster, &stopper->past, criterion->worth_s);
    if (stopper->stopped_by_forecast)
        return true;

    if (criterion->budget_s > 0 && now->time_s + TIME_SLACK_S >= criterion->budget_s)
        return true;

    /* Written as a negation so that an unknown number of inputs is enough. */
    const Tick *last_gain = trial_sample(trial, stopper->last_gain);
    bool has_run_enough = !(now->inputs - last_gain->inputs < trial->min_inputs);
    if (criterion->window_s > 0 && has_run_enough) {
        if (is_saturated(trial, now, measure, criterion->window_s, criterion->epsilon,
                         &stopper->before_window))
            return true;
    }

    return criterion->rate.unit_s > 0 && is_rate_below_threshold(&criterion->rate, now, last_gain);
}

bool stopper_advance(Stopper *stopper, const Trial *trial)
{
    while (!stopper->stopped && stopper->next < trial->samples->len) {
        stopper->stopped = judge_next_sample(stopper, trial);
        if (!stopper->stopped)
            stopper->next++;
    }
    return stopper->stopped;
}

const Tick *criterion_stop(const Criterion *criterion, const Trial *trial)
{
    Stopper stopper = {.criterion = *criterion};
    if (!stopper_advance(&stopper, trial))
        return trial_end(trial);

    return trial_sample(trial, stopper.next);
}
