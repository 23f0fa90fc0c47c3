#include "forecast/forecast.h"

#include "base/text.h"
#include "stats/negative_binomial.h"

#include <math.h>

/* These keep the logarithms finite at 0. */
#define LEAST_RECENT_BUGS 0.2
#define LEAST_EDGE_GROWTH 0.001

/* A start is not over before this many samples, or while edges come faster than this. */
#define START_SAMPLES 4
#define START_EDGE_GROWTH 0.05

void forecast_terms(const Past *past, double terms[N_FORECAST_TERMS])
{
    terms[FORECAST_LEVEL] = 1;
    terms[FORECAST_RECENT_BUGS] = log(LEAST_RECENT_BUGS + past_recent_bugs(past));
    terms[FORECAST_EDGE_GROWTH] = log1p(fmax(past->edge_growth, 0) / LEAST_EDGE_GROWTH);
}

double forecast_bugs_a_doubling(const Forecaster *f, const Past *past)
{
    const double *weights = isnan(past->edge_growth) ? f->without_edges : f->with_edges;
    double terms[N_FORECAST_TERMS], logarithm = 0;

    forecast_terms(past, terms);
    for (size_t i = 0; i < N_FORECAST_TERMS; i++)
        logarithm += weights[i] * terms[i];
    return exp(logarithm);
}

double forecast_next_bug_s(const Forecaster *f, const Past *past)
{
    return past->age_s * M_LN2 / forecast_bugs_a_doubling(f, past);
}

Forecast forecast_ahead(const Forecaster *f, const Past *past, double ahead_s)
{
    double a_doubling = forecast_bugs_a_doubling(f, past);
    NegativeBinomial bugs = {.mean = a_doubling * log2(1 + ahead_s / past->age_s),
                             .size = f->size * pow(a_doubling, f->size_power)};

    return (Forecast){.age_s = past->age_s,
                      .ahead_s = ahead_s,
                      .expected_bugs = bugs.mean,
                      .low = negative_binomial_quantile(bugs, 0.05),
                      .high = negative_binomial_quantile(bugs, 0.95),
                      .chance_of_bug = -expm1(negative_binomial_log_chance(bugs, 0)),
                      .next_bug_s = forecast_next_bug_s(f, past)};
}

bool forecast_says_stop(const Forecaster *f, const Past *past, double worth_s)
{
    bool is_starting = past->samples < START_SAMPLES || past->edge_growth > START_EDGE_GROWTH;
    return !is_starting && forecast_next_bug_s(f, past) > worth_s;
}

char *forecast_caveat(const Forecaster *f, const Past *past)
{
    if (past->age_s < f->youngest_s || past->age_s > f->oldest_s)
        return g_strdup_printf("it was fitted on ages of %s to %s",
                               duration_text(f->youngest_s).text, duration_text(f->oldest_s).text);
    if (past->bugs > f->most_bugs)
        return g_strdup_printf("it was fitted on campaigns with up to %.0f bugs", f->most_bugs);
    return NULL;
}
