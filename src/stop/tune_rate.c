/* A Poisson regression of new bugs between samples. Age and flatness act alike in all subjects, so
 * that they are learnt from all; each subject has its own level, and its own slope for the bugs
 * found so far, since some run out of bugs and some do not. */
#include "stop/tune_kinds.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

#define RIDGE 1.0
#define MAX_STEPS 50
#define CONVERGED 1e-4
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
    N_OWN,
    N_ACTIVE = N_SHARED + N_OWN
};

/* From one sample to the next. */
typedef struct {
    size_t subject;
    double terms[N_RATE_TERMS], length, new_bugs;
} Interval;

static GArray *list_intervals(const GPtrArray *trials, Measure measure, double unit_s)
{
    GArray *intervals = g_array_new(false, false, sizeof(Interval));
    for (size_t first = 0, count, subject = 0; first < trials->len; first += count, subject++) {
        count = trials_group_size(trials, first, false);
        for (size_t i = first; i < first + count; i++) {
            const Tick *last_gain = trial_sample(trials->pdata[i], 0);
            for (const Tick *now = last_gain; now < trial_end(trials->pdata[i]); now++) {
                last_gain = now->values[measure] > last_gain->values[measure] ? now : last_gain;
                Interval interval = {subject, .length = (now[1].time_s - now->time_s) / unit_s,
                                     .new_bugs = fmax(now[1].bugs, 0) - fmax(now->bugs, 0)};
                rate_terms(now, last_gain, unit_s, interval.terms);
                g_array_append_val(intervals, interval);
            }
        }
    }
    return intervals;
}

/* Returns the log-likelihood at `weights`. */
static double derivatives(const GArray *intervals, const double *weights, gsl_vector *gradient,
                          gsl_matrix *hessian)
{
    double likelihood = 0;
    gsl_matrix_set_identity(hessian);
    gsl_matrix_scale(hessian, RIDGE);
    for (size_t i = 0; i < gradient->size; i++)
        gradient->data[i] = -RIDGE * weights[i];
    for (const Interval *at = (Interval *)intervals->data, *end = at + intervals->len; at < end;
         at++) {
        size_t own = N_SHARED + N_OWN * at->subject;
        const size_t columns[N_ACTIVE] = {SHARED_LEVEL, SHARED_AGE, SHARED_FLAT, own + OWN_LEVEL,
                                          own + OWN_BUGS};
        const double values[N_ACTIVE] = {1, at->terms[TERM_AGE], at->terms[TERM_FLAT], 1,
                                         at->terms[TERM_BUGS]};
        double log_rate = 0;
        for (size_t i = 0; i < N_ACTIVE; i++)
            log_rate += weights[columns[i]] * values[i];
        double expected = exp(MIN(log_rate, LEVEL_RANGE / 2)) * at->length;
        likelihood += at->new_bugs * log_rate - expected;
        for (size_t i = 0; i < N_ACTIVE; i++) {
            gradient->data[columns[i]] += (at->new_bugs - expected) * values[i];
            for (size_t j = 0; j <= i; j++)
                hessian->data[columns[i] * hessian->tda + columns[j]] +=
                    expected * values[i] * values[j];
        }
    }
    return likelihood;
}

/* Newton's method, with steps of at most 1. */
static double fit(const GArray *intervals, double *weights, size_t count)
{
    gsl_vector *step = gsl_vector_alloc(count);
    gsl_matrix *hessian = gsl_matrix_alloc(count, count);
    double likelihood = 0, largest = 1;
    for (int i = 0; i < MAX_STEPS && largest > CONVERGED; i++) {
        likelihood = derivatives(intervals, weights, step, hessian);
        if (gsl_linalg_cholesky_decomp1(hessian) || gsl_linalg_cholesky_svx(hessian, step))
            break;
        largest = MAX(gsl_vector_max(step), -gsl_vector_min(step));
        for (size_t j = 0; j < count; j++)
            weights[j] += step->data[j] / MAX(largest, 1);
    }
    gsl_matrix_free(hessian);
    gsl_vector_free(step);
    return likelihood;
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
        double likelihood = fit(intervals, weights, n_weights);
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
