#include "forecast/past.h"

#include <math.h>

/* Times with fractions do not multiply exactly. */
#define TIME_SLACK_S 1e-6
#define YOUNGEST_S 0.01

double tick_age_s(const Tick *tick)
{
    return MAX(isnan(tick->cpu_s) ? tick->time_s : tick->cpu_s, YOUNGEST_S);
}

bool past_is_known(const Trial *trial)
{
    return trial_knows_bugs(trial) || trial_has(trial, MEASURE_CRASHES);
}

/* Crashes that cannot be told apart are at least one bug. */
static double bugs_at(const Tick *tick)
{
    return fmax(tick->bugs, tick->values[MEASURE_CRASHES] > 0);
}

/* Functions saturate much sooner than the edges that the forecast was fitted on. */
static double edge_growth(Past *past, const Trial *trial, const Tick *now)
{
    while (past->before_quarter < past->samples &&
           tick_age_s(trial_sample(trial, past->before_quarter)) <=
               0.75 * past->age_s + TIME_SLACK_S)
        past->before_quarter++;

    double edges = now->values[MEASURE_COVERAGE];
    if (!past->before_quarter || trial->unit == UNIT_FUNCTIONS || !(edges > 0))
        return NAN;
    return 1 - trial_sample(trial, past->before_quarter - 1)->values[MEASURE_COVERAGE] / edges;
}

/* Of the ages between two samples, at any of which a bug may have come. */
static double mean_root(double from_s, double to_s)
{
    double from = sqrt(from_s), to = sqrt(to_s);
    return 2.0 / 3 * (from_s + from * to + to_s) / (from + to);
}

void past_advance(Past *past, const Trial *trial)
{
    const Tick *now = trial_sample(trial, past->samples);
    double age_s = MAX(tick_age_s(now), past->age_s);
    double new_bugs = MAX(bugs_at(now) - past->bugs, 0);

    if (new_bugs > 0)
        past->root_sum += new_bugs * mean_root(past->age_s, age_s);
    past->bugs += new_bugs;
    past->age_s = age_s;
    past->edge_growth = edge_growth(past, trial, now);
    past->samples++;
}

Past past_at(const Trial *trial, double age_s)
{
    Past past = {.edge_growth = NAN};
    while (past.samples < trial->samples->len &&
           tick_age_s(trial_sample(trial, past.samples)) <= age_s + TIME_SLACK_S)
        past_advance(&past, trial);
    return past;
}

double past_recent_bugs(const Past *past)
{
    return past->bugs > 0 ? past->root_sum / sqrt(past->age_s) : 0;
}
