/* A Poisson regression of new bugs between samples. Age and flatness act alike in all subjects, so
 * that they are learnt from all; each subject has its own level, and its own slope for the bugs
 * found so far, since some run out of bugs and some do not. */
#include "stats/poisson.h"
#include "stopping/rules/intervals.h"
#include "stopping/rules/tune_kinds.h"

#include <math.h>

#define BISECTIONS 24
/* The rate's unit of time is the longest trial divided by this. */
#define UNITS_A_CAMPAIGN 100
/* In the logarithm of a rate: wider than any that a fit gives. */
#define LEVEL_RANGE 40.0
/* A threshold is lowered by this, so that the rounding in rule.json cannot move a stop. */
#define ROUNDING_MARGIN 1e-6

/* The regression's first columns. */
enum {
    SHARED_LEVEL,
    SHARED_AGE,
    SHARED_FLAT,
    N_SHARED
};

/* After those, each subject has these. */
enum {
    OWN_LEVEL,
    OWN_BUGS,
    N_OWN
};

static size_t first_own_column(size_t subject)
{
    return N_SHARED + N_OWN * subject;
}

static GArray *list_rows(const GArray *intervals, Measure measure, double unit_s)
{
    GArray *rows = g_array_new(false, false, sizeof(PoissonRow));
    const Tick *last_gain = NULL;

    for (guint i = 0; i < intervals->len; i++) {
        const SampleInterval *interval = &g_array_index(intervals, SampleInterval, i);
        const Tick *now = interval->start;
        if (!last_gain || interval->is_first || now->values[measure] > last_gain->values[measure])
            last_gain = now;

        double terms[N_RATE_TERMS];
        bug_rate_terms(now, last_gain, unit_s, terms);

        size_t own = first_own_column(interval->subject);
        PoissonRow row = {
            .columns = {SHARED_LEVEL, SHARED_AGE, SHARED_FLAT, own + OWN_LEVEL, own + OWN_BUGS},
            .values = {1, terms[TERM_AGE], terms[TERM_FLAT], 1, terms[TERM_BUGS]},
            .exposure = (interval->end->time_s - now->time_s) / unit_s,
            .count = interval->new_bugs};
        g_array_append_val(rows, row);
    }
    return rows;
}

static Criterion *own_criterion(Rule *rule, const Trial *trial)
{
    return g_hash_table_lookup(rule->subjects, trial->subject);
}

/* Replaces each subject's criterion by its fitted rate. Only the floor stays. */
static void set_rates(Rule *rule, const GPtrArray *trials, Measure measure, double unit_s,
                      const double *weights)
{
    size_t subject = 0;

    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false)) {
        const double *own = &weights[first_own_column(subject)];
        BugRate rate = {.unit_s = unit_s,
                        .level = weights[SHARED_LEVEL] + own[OWN_LEVEL],
                        .slopes = {[TERM_AGE] = weights[SHARED_AGE],
                                   [TERM_FLAT] = weights[SHARED_FLAT],
                                   [TERM_BUGS] = own[OWN_BUGS]}};

        Criterion *criterion = own_criterion(rule, trials->pdata[i]);
        *criterion = (Criterion){
            .measure = measure, .floor_window_s = criterion->floor_window_s, .rate = rate};
        subject++;
    }
}

/* Takes the measure whose flatness explains the bugs best, by likelihood. */
static void fit_rates(Rule *rule, const GPtrArray *trials)
{
    size_t n_weights = N_SHARED + N_OWN * g_hash_table_size(rule->subjects);
    double unit_s = trials_longest_s(trials) / UNITS_A_CAMPAIGN;
    g_autoptr(GArray) intervals = intervals_list(trials);
    double best_likelihood = -INFINITY;

    for (Measure measure = N_MEASURES; measure-- > 0;) {
        if (trials_having(trials, 0, trials->len, measure) < trials->len)
            continue;

        g_autoptr(GArray) rows = list_rows(intervals, measure, unit_s);
        g_autofree double *weights = g_new0(double, n_weights);
        double likelihood = poisson_fit(rows, weights, n_weights);

        if (likelihood > best_likelihood) {
            best_likelihood = likelihood;
            set_rates(rule, trials, measure, unit_s, weights);
        }
    }
}

/* The bugs that these trials keep if each stops once its rate is below the threshold. */
static double bugs_kept_at(Rule *rule, const GPtrArray *trials, size_t first, size_t count,
                           double log_threshold)
{
    double bugs = 0;

    for (size_t i = first; i < first + count; i++) {
        Criterion criterion = *own_criterion(rule, trials->pdata[i]);
        criterion.rate.level -= log_threshold;
        bugs += fmax(criterion_stop(&criterion, trials->pdata[i])->bugs, 0);
    }
    return bugs;
}

/* Finds by bisection the highest threshold at which these trials keep enough bugs, and makes the
 * levels of their subjects relative to it. */
static void set_threshold(Rule *rule, const GPtrArray *trials, size_t first, size_t count,
                          double keep)
{
    double wanted = keep * trials_bugs(trials, first, count) - BUGS_SLACK;
    double low = -LEVEL_RANGE;
    double high = LEVEL_RANGE;

    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        if (bugs_kept_at(rule, trials, first, count, middle) >= wanted)
            low = middle;
        else
            high = middle;
    }

    for (size_t i = first; i < first + count; i += trials_group_size(trials, i, false))
        own_criterion(rule, trials->pdata[i])->rate.level -= low - ROUNDING_MARGIN;
}

void tune_rates(Rule *rule, const GPtrArray *trials, const TuneOptions *options)
{
    fit_rates(rule, trials);

    for (size_t first = 0, count; first < trials->len; first += count) {
        count = options->each_subject ? trials_group_size(trials, first, false) : trials->len;
        set_threshold(rule, trials, first, count, options->keep);
    }
}
