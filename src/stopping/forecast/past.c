#include "stopping/forecast/past.h"

#include <math.h>

/* Times with fractions do not multiply exactly. */
#define TIME_SLACK_S 1e-6
#define YOUNGEST_S 0.01
#define LAST_QUARTER_START 0.75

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
    double least_bugs = tick->values[MEASURE_CRASHES] > 0 ? 1 : 0;
    return fmax(tick->bugs, least_bugs);
}

static void advance_last_quarter(Past *past, const Trial *trial)
{
    double start_s = LAST_QUARTER_START * past->age_s + TIME_SLACK_S;

    while (past->samples_before_last_quarter < past->samples &&
           tick_age_s(trial_sample(trial, past->samples_before_last_quarter)) <= start_s)
        past->samples_before_last_quarter++;
}

/* Unknown for a trial that counts functions, which saturate much sooner than the edges that the
 * forecast was fitted on. */
static double edge_growth(const Past *past, const Trial *trial, const Tick *now)
{
    double edges = now->values[MEASURE_COVERAGE];
    if (!past->samples_before_last_quarter || trial->unit == UNIT_FUNCTIONS || !(edges > 0))
        return NAN;

    const Tick *before = trial_sample(trial, past->samples_before_last_quarter - 1);
    return 1 - before->values[MEASURE_COVERAGE] / edges;
}

/* The mean of sqrt(age) between two samples, since a bug may have come at any age in between. */
static double mean_root_age(double from_s, double to_s)
{
    double from_root = sqrt(from_s);
    double to_root = sqrt(to_s);
    return 2.0 / 3 * (from_s + from_root * to_root + to_s) / (from_root + to_root);
}

void past_advance(Past *past, const Trial *trial)
{
    const Tick *now = trial_sample(trial, past->samples);
    double age_s = MAX(tick_age_s(now), past->age_s);
    double new_bugs = MAX(bugs_at(now) - past->bugs, 0);

    if (new_bugs > 0)
        past->root_age_sum += new_bugs * mean_root_age(past->age_s, age_s);
    past->bugs += new_bugs;
    past->age_s = age_s;

    advance_last_quarter(past, trial);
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
    return past->bugs > 0 ? past->root_age_sum / sqrt(past->age_s) : 0;
}
