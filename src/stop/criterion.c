#include "stop/criterion.h"

#include <math.h>

/* Times with fractions do not subtract exactly. */
#define TIME_SLACK_S 1e-6

/* MEASURE_BUGS is none of a trial's measures, since a crash must be replayed to be a bug. */
#define MEASURE_BUGS N_MEASURES

static double value_at(const Tick *tick, Measure measure)
{
    return measure == MEASURE_BUGS ? tick->bugs : tick->values[measure];
}

/* Compares with the latest sample at or before the window's start; time 0 is no sample. */
static bool is_saturated(const Trial *trial, const Tick *now, Measure measure, double window_s,
                         double epsilon, size_t *before)
{
    while (trial_sample(trial, *before) < now &&
           trial_sample(trial, *before)->time_s <= now->time_s - window_s + TIME_SLACK_S)
        ++*before;
    return *before > 0 &&
           value_at(now, measure) - value_at(trial_sample(trial, *before - 1), measure) <= epsilon;
}

void rate_terms(const Tick *now, const Tick *last_gain, double unit_s, double terms[N_RATE_TERMS])
{
    terms[TERM_AGE] = log(MAX(now->time_s / unit_s, 1));
    terms[TERM_FLAT] = log1p((now->time_s - last_gain->time_s) / unit_s);
    terms[TERM_BUGS] = fmax(now->bugs, 0);
}

static bool is_worthless(const BugRate *rate, const Tick *now, const Tick *last_gain)
{
    double terms[N_RATE_TERMS], level = rate->level;
    rate_terms(now, last_gain, rate->unit_s, terms);
    for (size_t i = 0; i < N_RATE_TERMS; i++)
        level += rate->slopes[i] * terms[i];
    return level < 0;
}

static Measure coverage_measure(const Criterion *c, const Trial *trial)
{
    bool by_functions = c->by_functions == FUNCTIONS_EVERYWHERE ||
                        (c->by_functions == FUNCTIONS_IN_OWN_TRIALS && trial->is_own);
    return by_functions ? MEASURE_FUNCTIONS : MEASURE_COVERAGE;
}

Measure criterion_measure(const Criterion *c, const Trial *trial)
{
    return c->measure == MEASURE_COVERAGE ? coverage_measure(c, trial) : c->measure;
}

static bool uses_coverage(const Criterion *c)
{
    return c->measure == MEASURE_COVERAGE || c->floor_window_s > 0;
}

bool criterion_applies(const Criterion *c, const Trial *trial)
{
    if (c->worth_s > 0)
        return past_is_known(trial);
    if (c->watches_bugs)
        return trial_knows_bugs(trial);

    bool is_only_budget = c->window_s == 0 && c->rate.unit_s == 0;
    return is_only_budget || trial_has(trial, criterion_measure(c, trial));
}

bool criterion_uses_edges(const Criterion *c, const Trial *trial)
{
    return uses_coverage(c) && coverage_measure(c, trial) == MEASURE_COVERAGE &&
           trial->unit == UNIT_EDGES;
}

bool criterion_switch_to_edges(Criterion *c)
{
    bool names_functions = c->measure == MEASURE_FUNCTIONS || c->measure == MEASURE_VULNERABLE;
    bool means_functions = uses_coverage(c) && c->by_functions != FUNCTIONS_NOWHERE;

    if (names_functions)
        c->measure = MEASURE_COVERAGE;
    c->by_functions = FUNCTIONS_NOWHERE;
    return names_functions || means_functions;
}

static bool judge(Stopper *stopper, const Trial *trial, const Tick *now)
{
    const Criterion *c = &stopper->criterion;
    Measure measure = c->watches_bugs ? MEASURE_BUGS : criterion_measure(c, trial);
    if (value_at(now, measure) > value_at(trial_sample(trial, stopper->last_gain), measure))
        stopper->last_gain = stopper->next;
    if (c->worth_s > 0)
        past_advance(&stopper->past, trial);

    if (c->floor_window_s > 0 && !stopper->floor_passed) {
        Measure coverage = coverage_measure(c, trial);
        if (isnan(now->values[coverage]))
            coverage = coverage == MEASURE_COVERAGE ? MEASURE_FUNCTIONS : MEASURE_COVERAGE;
        stopper->floor_passed =
            is_saturated(trial, now, coverage, c->floor_window_s, 0, &stopper->in_floor_window);
        if (!stopper->floor_passed)
            return false;
    }
    if (now->time_s + TIME_SLACK_S < trial->min_time_s)
        return false;

    stopper->is_not_worth_it =
        c->worth_s > 0 && forecast_says_stop(c->forecaster, &stopper->past, c->worth_s);
    if (stopper->is_not_worth_it)
        return true;

    double inputs_since_gain = now->inputs - trial_sample(trial, stopper->last_gain)->inputs;
    bool has_run_enough = !(inputs_since_gain < trial->min_inputs);
    return (c->budget_s > 0 && now->time_s + TIME_SLACK_S >= c->budget_s) ||
           (c->window_s > 0 && has_run_enough &&
            is_saturated(trial, now, measure, c->window_s, c->epsilon, &stopper->in_window)) ||
           (c->rate.unit_s > 0 &&
            is_worthless(&c->rate, now, trial_sample(trial, stopper->last_gain)));
}

bool stopper_advance(Stopper *stopper, const Trial *trial)
{
    while (!stopper->stopped && stopper->next < trial->samples->len)
        if (!(stopper->stopped = judge(stopper, trial, trial_sample(trial, stopper->next))))
            stopper->next++;
    return stopper->stopped;
}

const Tick *criterion_stop(const Criterion *criterion, const Trial *trial)
{
    Stopper stopper = {.criterion = *criterion};
    return stopper_advance(&stopper, trial) ? trial_sample(trial, stopper.next) : trial_end(trial);
}
