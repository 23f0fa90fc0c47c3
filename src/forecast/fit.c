/* The rate is fitted on short steps, since a stop is decided by the rate of the moment. The spread
 * is fitted on whole doublings, since those are what an interval is asked for. */
#include "forecast/fit.h"

#include "stats/negative_binomial.h"
#include "stats/poisson.h"

#include <math.h>

#define STEP_RATIO 1.2
#define GRID_STEPS 20

/* A campaign's past, and what came in a stretch after it. */
typedef struct {
    Past past;
    double doublings, new_bugs;
} Stretch;

static GArray *list_stretches(const GPtrArray *trials, double ratio)
{
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));

    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        Past now = {0};
        past_advance(&now, trial);

        for (Past start = now; now.samples < trial->samples->len;) {
            past_advance(&now, trial);
            if (now.age_s < ratio * start.age_s)
                continue;

            Stretch stretch = {.past = start,
                               .doublings = log2(now.age_s / start.age_s),
                               .new_bugs = now.bugs - start.bugs};
            g_array_append_val(stretches, stretch);
            start = now;
        }
    }
    return stretches;
}

static void fit_rate(const GArray *stretches, Forecaster *f, bool with_edges)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(PoissonRow));
    size_t count = with_edges ? N_FORECAST_TERMS : FORECAST_EDGE_GROWTH;

    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        if (with_edges && isnan(stretch->past.edge_growth))
            continue;

        double terms[N_FORECAST_TERMS];
        PoissonRow row = {.exposure = stretch->doublings, .count = stretch->new_bugs};
        forecast_terms(&stretch->past, terms);
        for (size_t term = 0; term < count; term++) {
            row.columns[term] = term;
            row.values[term] = terms[term];
        }
        g_array_append_val(rows, row);
    }

    poisson_fit(rows, with_edges ? f->with_edges : f->without_edges, count);
}

static double spread_likelihood(const GArray *stretches, const double *a_doubling, double size,
                                double power)
{
    double likelihood = 0;

    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        NegativeBinomial bugs = {.mean = a_doubling[i] * stretch->doublings,
                                 .size = size * pow(a_doubling[i], power)};
        likelihood += negative_binomial_log_chance(bugs, stretch->new_bugs);
    }
    return likelihood;
}

static void fit_spread(const GArray *stretches, Forecaster *f)
{
    g_autofree double *a_doubling = g_new(double, stretches->len + 1);
    for (guint i = 0; i < stretches->len; i++)
        a_doubling[i] = forecast_bugs_a_doubling(f, &g_array_index(stretches, Stretch, i).past);

    double best = -INFINITY;
    for (int quarters = 0; quarters <= 4; quarters++) {
        for (int step = 0; step <= GRID_STEPS; step++) {
            double size = 0.25 * exp2(step / 4.0), power = quarters / 4.0;
            double likelihood = spread_likelihood(stretches, a_doubling, size, power);
            if (likelihood <= best)
                continue;

            best = likelihood;
            f->size = size;
            f->size_power = power;
        }
    }
}

bool forecast_fit(const GPtrArray *trials, Forecaster *f)
{
    double later_bugs = 0;
    *f = (Forecaster){.youngest_s = INFINITY};
    for (guint i = 0; i < trials->len; i++) {
        const Tick *first = trial_sample(trials->pdata[i], 0), *last = trial_end(trials->pdata[i]);
        f->youngest_s = MIN(f->youngest_s, tick_age_s(first));
        f->oldest_s = MAX(f->oldest_s, tick_age_s(last));
        f->most_bugs = MAX(f->most_bugs, last->bugs);
        later_bugs += last->bugs - fmax(first->bugs, 0);
    }

    /* The fit without edges is the prior of the other, which may have few rows or none. */
    g_autoptr(GArray) steps = list_stretches(trials, STEP_RATIO);
    fit_rate(steps, f, false);
    memcpy(f->with_edges, f->without_edges, sizeof f->with_edges);
    fit_rate(steps, f, true);

    g_autoptr(GArray) doublings = list_stretches(trials, 2);
    fit_spread(doublings, f);
    return later_bugs > 0;
}
