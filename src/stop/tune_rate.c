/* A Poisson regression of new bugs between samples. Age and flatness act alike in all subjects, so
 * that they are learnt from all; each subject has its own level, and its own slope for the bugs
 * found so far, since some run out of bugs and some do not. */
#include "stats/poisson.h"
#include "stop/tune_kinds.h"

#include <math.h>

#define BISECTIONS 24
#define UNITS_A_CAMPAIGN 100
/* In the logarithm of a rate: wider than any that a fit gives. */
#define LEVEL_RANGE 40.0

enum {
    SHARED_LEVEL,
    SHARED_AGE,
    SHARED_FLAT,
    N_SHARED,
    OWN_LEVEL = 0,
    OWN_BUGS,
    N_OWN
};

/* A row for each step from one recorded sample to the next. */
static void add_intervals(GArray *rows, const Trial *trial, size_t subject, Measure measure,
                          double unit_s)
{
    const Tick *last_gain = trial_sample(trial, 0);
    const Tick *last = trial_sample(trial, trial_recorded(trial) - 1);
    size_t own = N_SHARED + N_OWN * subject;

    for (const Tick *now = last_gain; now < last; now++) {
        if (now->values[measure] > last_gain->values[measure])
            last_gain = now;

        double terms[N_RATE_TERMS];
        rate_terms(now, last_gain, unit_s, terms);
        PoissonRow row = {
            .columns = {SHARED_LEVEL, SHARED_AGE, SHARED_FLAT, own + OWN_LEVEL, own + OWN_BUGS},
            .values = {1, terms[TERM_AGE], terms[TERM_FLAT], 1, terms[TERM_BUGS]},
            .exposure = (now[1].time_s - now->time_s) / unit_s,
            .count = fmax(now[1].bugs, 0) - fmax(now->bugs, 0)};
        g_array_append_val(rows, row);
    }
}

static GArray *list_intervals(const GPtrArray *trials, Measure measure, double unit_s)
{
    GArray *rows = g_array_new(false, false, sizeof(PoissonRow));

    for (size_t first = 0, count, subject = 0; first < trials->len; first += count, subject++) {
        count = trials_group_size(trials, first, false);
        for (size_t i = first; i < first + count; i++)
            add_intervals(rows, trials->pdata[i], subject, measure, unit_s);
    }
    return rows;
}

static Criterion *own_criterion(Rule *rule, const Trial *trial)
{
    return g_hash_table_lookup(rule->subjects, trial->subject);
}

/* Takes the measure whose flatness explains the bugs best. */
static void fit_rates(Rule *rule, const GPtrArray *trials)
{
    size_t n_weights = N_SHARED + N_OWN * g_hash_table_size(rule->subjects);
    double unit_s = trials_longest_s(trials) / UNITS_A_CAMPAIGN, best = -INFINITY;
    for (Measure measure = N_MEASURES; measure-- > 0;) {
        if (trials_having(trials, 0, trials->len, measure) < trials->len)
            continue;
        g_autoptr(GArray) intervals = list_intervals(trials, measure, unit_s);
        g_autofree double *weights = g_new0(double, n_weights);
        double likelihood = poisson_fit(intervals, weights, n_weights);
        if (!(likelihood > best))
            continue;
        best = likelihood;
        const double *own = weights + N_SHARED;
        for (size_t first = 0; first < trials->len;
             first += trials_group_size(trials, first, false), own += N_OWN) {
            Criterion *criterion = own_criterion(rule, trials->pdata[first]);
            *criterion =
                (Criterion){measure, .floor_window_s = criterion->floor_window_s,
                            .rate = {unit_s,
                                     weights[SHARED_LEVEL] + own[OWN_LEVEL],
                                     {weights[SHARED_AGE], weights[SHARED_FLAT], own[OWN_BUGS]}}};
        }
    }
}

/* Lowers the levels of these trials' subjects, all by as much as still keeps enough bugs. */
static void set_threshold(Rule *rule, const GPtrArray *trials, size_t first, size_t count,
                          double keep)
{
    double low = -LEVEL_RANGE, high = LEVEL_RANGE,
           wanted = keep * trials_bugs(trials, first, count) - 1e-9;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2, bugs = 0;
        for (size_t i = first; i < first + count; i++) {
            Criterion criterion = *own_criterion(rule, trials->pdata[i]);
            criterion.rate.level -= middle;
            bugs += fmax(criterion_stop(&criterion, trials->pdata[i])->bugs, 0);
        }
        *(bugs >= wanted ? &low : &high) = middle;
    }
    /* The margin outlasts the rounding in rule.json. */
    for (size_t i = first; i < first + count; i += trials_group_size(trials, i, false))
        own_criterion(rule, trials->pdata[i])->rate.level -= low - 1e-6;
}

void tune_rates(Rule *rule, const GPtrArray *trials, const TuneOptions *options)
{
    fit_rates(rule, trials);
    for (size_t first = 0, count; first < trials->len; first += count) {
        count = options->each_subject ? trials_group_size(trials, first, false) : trials->len;
        set_threshold(rule, trials, first, count, options->keep);
    }
}
