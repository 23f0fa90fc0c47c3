#include "stopping/forecast/trial_forecasts.h"

#include "base/table.h"
#include "base/text.h"

#include <math.h>

#define DECIMALS 6

/* Times with fractions do not compare exactly. */
#define AGE_SLACK_S 1e-6

static double known_bugs(const Tick *tick)
{
    bool has_only_crashes = !(tick->bugs > 0) && tick->values[MEASURE_CRASHES] > 0;
    return has_only_crashes ? NAN : fmax(tick->bugs, 0);
}

static void add_trial(TrialForecasts *forecasts, const Forecaster *forecaster, const Trial *trial,
                      double at_s, double ahead_s)
{
    Past past = past_at(trial, isnan(at_s) ? INFINITY : at_s);
    bool ends_earlier = tick_age_s(trial_end(trial)) + AGE_SLACK_S < at_s;
    if (!past.samples || ends_earlier) {
        forecasts->too_short++;
        return;
    }
    if (!past_is_known(trial)) {
        forecasts->without_crashes++;
        return;
    }

    /* The age that was asked for may lie between two samples. */
    past.age_s = fmax(past.age_s, at_s);
    Forecast forecast = forecast_ahead(forecaster, &past, isnan(ahead_s) ? past.age_s : ahead_s);
    g_autofree char *caveat = forecast_caveat(forecaster, &past);

    TrialForecast row = {.trial = trial,
                         .bugs = known_bugs(trial_sample(trial, past.samples - 1)),
                         .forecast = forecast,
                         .has_caveat = caveat != NULL};
    g_array_append_val(forecasts->rows, row);

    forecasts->ahead_s += forecast.ahead_s;
    forecasts->expected_bugs += forecast.expected_bugs;
    if (caveat)
        tally_add(forecasts->caveats, caveat, 1);
}

TrialForecasts *trial_forecasts_new(const Forecaster *forecaster, const GPtrArray *trials,
                                    double at_s, double ahead_s)
{
    TrialForecasts *forecasts = g_new0(TrialForecasts, 1);
    forecasts->rows = g_array_new(false, false, sizeof(TrialForecast));
    forecasts->caveats = string_map_new(NULL);

    for (guint i = 0; i < trials->len; i++)
        add_trial(forecasts, forecaster, trials->pdata[i], at_s, ahead_s);
    return forecasts;
}

void trial_forecasts_free(TrialForecasts *forecasts)
{
    if (!forecasts)
        return;

    g_array_unref(forecasts->rows);
    g_hash_table_unref(forecasts->caveats);
    g_free(forecasts);
}

static void put_row(GString *out, const TrialForecast *row)
{
    const Forecast *forecast = &row->forecast;

    table_put_text(out, row->trial->subject);
    table_put_text(out, row->trial->fuzzer);
    table_put_text(out, row->trial->name);
    table_put_rounded(out, forecast->age_s, DECIMALS);
    table_put_rounded(out, forecast->ahead_s, DECIMALS);
    table_put_rounded(out, row->bugs, DECIMALS);
    table_put_rounded(out, forecast->expected_bugs, DECIMALS);
    table_put_rounded(out, forecast->low, DECIMALS);
    table_put_rounded(out, forecast->high, DECIMALS);
    table_put_rounded(out, forecast->chance_of_bug, DECIMALS);
    table_put_rounded(out, forecast->next_bug_s, DECIMALS);
    table_put_number(out, row->has_caveat ? 1 : 0);
    table_end_row(out);
}

GString *trial_forecasts_table(const TrialForecasts *forecasts)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "subject fuzzer trial age_s ahead_s bugs expected_bugs low high "
                          "chance_of_bug next_bug_s outside");

    for (guint i = 0; i < forecasts->rows->len; i++)
        put_row(out, &g_array_index(forecasts->rows, TrialForecast, i));
    return out;
}
