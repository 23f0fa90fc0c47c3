/* The rate is fitted on short intervals, since a stop is decided by the rate of the moment. The
 * dispersion is fitted on whole doublings of the age, since those are what a prediction interval is
 * asked for. */
#include "stopping/forecast/fit.h"

#include "stats/negative_binomial.h"
#include "stats/poisson.h"

#include <math.h>

/* An interval ends once the age has grown by such a factor. */
#define SHORT_INTERVAL_RATIO 1.2
#define DOUBLING_RATIO 2

/* The grid of the dispersion: sizes from 0.25 to 8 in equal ratios, and powers from 0 to 1. */
#define SMALLEST_SIZE 0.25
#define SIZE_STEPS 20
#define SIZE_STEPS_A_DOUBLING 4.0
#define POWER_STEPS 4

/* One observation: a campaign's past, and what it found in the time that followed. */
typedef struct {
    Past past;
    double doublings; /* the length of that time */
    double new_bugs;
} Interval;

static GArray *list_intervals(const GPtrArray *trials, double ratio)
{
    GArray *intervals = g_array_new(false, false, sizeof(Interval));

    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        Past now = {0};
        past_advance(&now, trial);

        Past start = now;
        while (now.samples < trial->samples->len) {
            past_advance(&now, trial);
            if (now.age_s < ratio * start.age_s)
                continue;

            Interval interval = {.past = start,
                                 .doublings = log2(now.age_s / start.age_s),
                                 .new_bugs = now.bugs - start.bugs};
            g_array_append_val(intervals, interval);
            start = now;
        }
    }
    return intervals;
}

/* Poisson regression, with an interval's doublings as exposure. `weights` come in as the prior. */
static void fit_rate(const GArray *intervals, bool with_edges, double *weights)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(PoissonRow));
    size_t term_count = with_edges ? N_FORECAST_TERMS : FORECAST_EDGE_GROWTH;

    for (guint i = 0; i < intervals->len; i++) {
        const Interval *interval = &g_array_index(intervals, Interval, i);
        if (with_edges && isnan(interval->past.edge_growth))
            continue;

        double terms[N_FORECAST_TERMS];
        forecast_terms(&interval->past, terms);

        PoissonRow row = {.exposure = interval->doublings, .count = interval->new_bugs};
        for (size_t term = 0; term < term_count; term++) {
            row.columns[term] = term;
            row.values[term] = terms[term];
        }
        g_array_append_val(rows, row);
    }

    poisson_fit(rows, weights, term_count);
}

static double dispersion_log_likelihood(const GArray *intervals, const double *bugs_a_doubling,
                                        double size, double power)
{
    double log_likelihood = 0;

    for (guint i = 0; i < intervals->len; i++) {
        const Interval *interval = &g_array_index(intervals, Interval, i);
        NegativeBinomial bugs = {.mean = bugs_a_doubling[i] * interval->doublings,
                                 .size = size * pow(bugs_a_doubling[i], power)};
        log_likelihood += negative_binomial_log_pmf(bugs, interval->new_bugs);
    }
    return log_likelihood;
}

/* Maximum likelihood by grid search, with the fitted rate held fixed. */
static void fit_dispersion(const GArray *intervals, Forecaster *forecaster)
{
    g_autofree double *bugs_a_doubling = g_new(double, intervals->len + 1);
    for (guint i = 0; i < intervals->len; i++) {
        const Interval *interval = &g_array_index(intervals, Interval, i);
        bugs_a_doubling[i] = forecast_bugs_a_doubling(forecaster, &interval->past);
    }

    double best = -INFINITY;
    for (int power_step = 0; power_step <= POWER_STEPS; power_step++) {
        for (int size_step = 0; size_step <= SIZE_STEPS; size_step++) {
            double size = SMALLEST_SIZE * exp2(size_step / SIZE_STEPS_A_DOUBLING);
            double power = (double)power_step / POWER_STEPS;
            double log_likelihood =
                dispersion_log_likelihood(intervals, bugs_a_doubling, size, power);
            if (log_likelihood <= best)
                continue;

            best = log_likelihood;
            forecaster->size = size;
            forecaster->size_power = power;
        }
    }
}

bool forecast_fit(const GPtrArray *trials, Forecaster *forecaster)
{
    *forecaster = (Forecaster){.youngest_s = INFINITY};
    double later_bugs = 0;

    for (guint i = 0; i < trials->len; i++) {
        const Tick *first = trial_sample(trials->pdata[i], 0);
        const Tick *last = trial_end(trials->pdata[i]);

        forecaster->youngest_s = MIN(forecaster->youngest_s, tick_age_s(first));
        forecaster->oldest_s = MAX(forecaster->oldest_s, tick_age_s(last));
        forecaster->most_bugs = MAX(forecaster->most_bugs, last->bugs);
        later_bugs += last->bugs - fmax(first->bugs, 0);
    }

    /* The fit without edges is the prior of the other, which may have few rows or none. */
    g_autoptr(GArray) short_intervals = list_intervals(trials, SHORT_INTERVAL_RATIO);
    fit_rate(short_intervals, false, forecaster->without_edges);
    memcpy(forecaster->with_edges, forecaster->without_edges, sizeof forecaster->with_edges);
    fit_rate(short_intervals, true, forecaster->with_edges);

    g_autoptr(GArray) doublings = list_intervals(trials, DOUBLING_RATIO);
    fit_dispersion(doublings, forecaster);
    return later_bugs > 0;
}
