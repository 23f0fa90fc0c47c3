#include "stats/negative_binomial.h"
#include "stats/random.h"
#include "stopping/forecast/fit.h"
#include "stopping/forecast/trial_forecasts.h"
#include "stopping/rules/completion.h"
#include "stopping/rules/curves.h"
#include "stopping/rules/tune.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* Half a bug in a doubling, times the root of 0.2 plus the recent bugs. */
static const Forecaster simple = {.with_edges = {-M_LN2, 0.5},
                                  .without_edges = {-M_LN2, 0.5},
                                  .size = 1,
                                  .youngest_s = 1,
                                  .oldest_s = 1000,
                                  .most_bugs = 5};

static void add_tick(Trial *trial, double time_s, double bugs, double edges)
{
    Tick tick = tick_at(time_s);
    tick.bugs = tick.values[MEASURE_CRASHES] = bugs;
    tick.values[MEASURE_COVERAGE] = edges;
    g_array_append_val(trial->samples, tick);
}

static void test_worked_case(void)
{
    Trial *trial = trial_new("s", "f", "1");
    add_tick(trial, 16, 1, 50);
    add_tick(trial, 64, 3, 90);
    add_tick(trial, 100, 3, 100);

    /* The mean root is 8/3 between the ages 0 and 16, and 56/9 between 16 and 64. */
    Past past = past_at(trial, 100);
    g_assert_cmpfloat_with_epsilon(past_recent_bugs(&past), (8 / 3.0 + 2 * 56 / 9.0) / 10, 1e-12);
    g_assert_cmpfloat_with_epsilon(past.edge_growth, 0.1, 1e-12);

    double k = 0.5 * sqrt(0.2 + 136 / 90.0);
    Forecast forecast = forecast_ahead(&simple, &past, 300);
    g_assert_cmpfloat_with_epsilon(forecast.expected_bugs, 2 * k, 1e-12);
    g_assert_cmpfloat_with_epsilon(forecast.next_bug_s, 100 * M_LN2 / k, 1e-9);

    /* With size 1 the count is geometric: it exceeds n with the chance 0.567^(n + 1). */
    g_assert_cmpfloat_with_epsilon(forecast.chance_of_bug, 2 * k / (1 + 2 * k), 1e-12);
    g_assert_cmpfloat_with_epsilon(forecast.variance, 2 * k * (1 + 2 * k), 1e-12);
    g_assert_cmpfloat(forecast.low, ==, 0);
    g_assert_cmpfloat(forecast.high, ==, 5);
    g_assert_null(forecast_caveat(&simple, &past));
    trial_free(trial);
}

/* Two geometric counts with the mean 1 sum to more than n with the chance (n + 3) / 2^(n + 2). */
static void test_sum(void)
{
    const Forecast one = {.ahead_s = 5, .expected_bugs = 1, .variance = 2, .chance_of_bug = 0.5};
    Forecast sum = forecast_sum((Forecast[]){one, one}, 2);

    g_assert_cmpfloat(sum.ahead_s, ==, 10);
    g_assert_cmpfloat(sum.expected_bugs, ==, 2);
    g_assert_cmpfloat(sum.chance_of_bug, ==, 0.75);
    g_assert_cmpfloat(sum.low, ==, 0);
    g_assert_cmpfloat(sum.high, ==, 6);
}

static void test_too_early(void)
{
    g_assert_false(forecast_is_too_early(50, 64 * 50));
    g_assert_true(forecast_is_too_early(50, 64 * 50 + 1));
    g_assert_true(forecast_is_too_early(49, 1));
    g_assert_true(forecast_is_too_early(NAN, 1));
}

static void test_age_is_cpu_time(void)
{
    Trial *trial = trial_new("s", "f", "1");
    add_tick(trial, 100, 0, 10);
    g_array_index(trial->samples, Tick, 0).cpu_s = 1600;

    Past past = past_at(trial, INFINITY);
    g_autofree char *caveat = forecast_caveat(&simple, &past);
    g_assert_cmpfloat(past.age_s, ==, 1600);
    g_assert_nonnull(caveat);
    g_assert_cmpuint(past_at(trial, 1000).samples, ==, 0);
    trial_free(trial);
}

/* Two trials without a bug are forecast over two doublings, and the third is too short. */
static void test_trials_add_up(void)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    const double lengths_s[] = {100, 100, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths_s); i++) {
        g_ptr_array_add(trials, trial_new("s", "f", "1"));
        add_tick(trials->pdata[i], lengths_s[i], 0, 10);
    }

    g_autoptr(TrialForecasts) forecasts = trial_forecasts_new(&simple, trials, 100, 300);
    g_assert_cmpuint(forecasts->too_short, ==, 1);
    g_assert_cmpfloat(forecasts->ahead_s, ==, 600);
    g_assert_cmpfloat_with_epsilon(forecasts->expected_bugs, 2 * sqrt(0.2), 1e-12);

    g_autoptr(GString) table = trial_forecasts_table(forecasts);
    g_assert_true(
        g_str_has_suffix(table->str, "\ns,f,1,100,300,0,0.447214,0,2,0.309017,309.984843,0\n"));
}

static double stop_s(const Trial *trial, double worth_s)
{
    return criterion_stop(&(Criterion){.worth_s = worth_s, .forecaster = &simple}, trial)->time_s;
}

/* Without bugs the next costs 3.0998 times the age. */
static void test_stop_and_floor(void)
{
    Trial *flat = trial_new("s", "f", "1"), *slow = trial_new("s", "f", "2");
    for (int time_s = 10; time_s <= 200; time_s += 10) {
        add_tick(flat, time_s, 0, 100);
        add_tick(slow, time_s, 0, MIN(time_s, 100));
    }

    g_assert_cmpfloat(stop_s(flat, 309), ==, 100);
    g_assert_cmpfloat(stop_s(flat, 311), ==, 110);
    g_assert_cmpfloat(stop_s(flat, 1), ==, 40);
    g_assert_cmpfloat(stop_s(slow, 1), ==, 140);
    trial_free(flat);
    trial_free(slow);
}

/* Bugs come at `at_one_hour` times the hours to the power `rise` - 1. With a window, each trial
 * ends once it has found none for that long. */
static GPtrArray *simulate(double at_one_hour, double rise, double window_s)
{
    GPtrArray *trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_autoptr(gsl_rng) random = random_new(1, window_s > 0);

    for (int i = 0; i < 300; i++) {
        Trial *trial = trial_new("s", "f", "t");
        double bugs = 0, last_bug_s = 0;
        for (int time_s = 900; time_s <= 24 * 3600; time_s += 900) {
            double mean = (pow(time_s / 3600.0, rise) - pow(time_s / 3600.0 - 0.25, rise)) / rise;
            unsigned fresh = gsl_ran_poisson(random, at_one_hour * MIN(mean, 2));
            bugs += fresh;
            last_bug_s = fresh ? time_s : last_bug_s;
            add_tick(trial, time_s, bugs, NAN);
            if (window_s > 0 && time_s - last_bug_s >= window_s)
                break;
        }
        g_ptr_array_add(trials, trial);
    }
    return trials;
}

static void test_tune_learns_from_early_stops(void)
{
    g_autoptr(GPtrArray) stopped = simulate(1.5, 0.3, 2 * 3600);
    g_autoptr(GPtrArray) whole = simulate(1.5, 0.3, 0);
    g_assert_cmpfloat(trials_bugs(stopped, 0, 300), <, 0.65 * trials_bugs(whole, 0, 300));

    g_autoptr(GArray) laws = power_laws_fit(stopped);
    g_assert_cmpfloat_with_epsilon(g_array_index(laws, PowerLaw, 0).at_one_hour, 1.5, 0.1);
    g_assert_cmpfloat_with_epsilon(g_array_index(laws, PowerLaw, 0).power, -0.7, 0.06);

    completion_plan(stopped, 24 * 3600);
    g_autoptr(Rule) rule =
        tune_rule(stopped, &(TuneOptions){.keep = 0.9, .kind = RULE_BUDGET, .jobs = 1});
    g_autofree const Tick **stops = tune_stops(whole, rule);
    g_assert_cmpfloat_with_epsilon(cost_of_stops(whole, stops).kept, 0.9, 0.03);
}

/* At a rate of 1.5 / age, each doubling brings 1.5 ln 2 bugs. */
static void test_fit_finds_a_known_rate(void)
{
    g_autoptr(GPtrArray) trials = simulate(1.5, 0.001, 0);
    Forecaster forecaster;
    double expected = 0;

    g_assert_true(forecast_fit(trials, &forecaster));
    for (guint i = 0; i < trials->len; i++) {
        Past past = past_at(trials->pdata[i], 4 * 3600);
        expected += forecast_bugs_a_doubling(&forecaster, &past) / trials->len;
    }
    g_assert_cmpfloat_with_epsilon(expected, 1.5 * M_LN2, 0.05);
}

static void test_caveats(void)
{
    static const Past outside[] = {{.age_s = 0.5}, {.age_s = 1001}, {.age_s = 9, .bugs = 6}};

    for (size_t i = 0; i < G_N_ELEMENTS(outside); i++) {
        g_autofree char *caveat = forecast_caveat(&simple, &outside[i]);
        g_assert_nonnull(strstr(caveat, outside[i].bugs > 0 ? "up to 5 bugs" : "ages of 1 s to"));
    }
}

static void test_crashes_without_names_are_one_bug(void)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    Trial *trial = trial_new("s", "f", "1");
    g_ptr_array_add(trials, trial);
    add_tick(trial, 100, NAN, 10);
    g_autoptr(TrialForecasts) without = trial_forecasts_new(&simple, trials, NAN, NAN);
    g_assert_cmpuint(without->without_crashes, ==, 1);

    g_array_index(trial->samples, Tick, 0).values[MEASURE_CRASHES] = 7;
    g_autoptr(TrialForecasts) forecasts = trial_forecasts_new(&simple, trials, NAN, NAN);
    g_assert_cmpfloat(past_at(trial, 100).bugs, ==, 1);
    g_assert_true(isnan(g_array_index(forecasts->rows, TrialForecast, 0).bugs));
}

static void test_growth_is_of_edges_only(void)
{
    Trial *trial = trial_new("s", "f", "1");
    add_tick(trial, 75, 0, 90);
    add_tick(trial, 100, 0, 100);
    g_assert_cmpfloat_with_epsilon(past_at(trial, 100).edge_growth, 0.1, 1e-12);
    g_assert_true(isnan(past_at(trial, 75).edge_growth));

    trial->unit = UNIT_FUNCTIONS;
    g_assert_true(isnan(past_at(trial, 100).edge_growth));
    trial_free(trial);
}

static void test_fit_needs_a_bug_after_the_first_sample(void)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_ptr_array_add(trials, trial_new("s", "f", "1"));
    add_tick(trials->pdata[0], 10, 2, 10);
    add_tick(trials->pdata[0], 20, 2, 10);

    Forecaster forecaster;
    g_assert_false(forecast_fit(trials, &forecaster));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/forecast/worked-case", test_worked_case);
    g_test_add_func("/forecast/sum", test_sum);
    g_test_add_func("/forecast/too-early", test_too_early);
    g_test_add_func("/forecast/age-is-cpu-time", test_age_is_cpu_time);
    g_test_add_func("/forecast/trials-add-up", test_trials_add_up);
    g_test_add_func("/forecast/stop-and-floor", test_stop_and_floor);
    g_test_add_func("/forecast/fit-finds-a-known-rate", test_fit_finds_a_known_rate);
    g_test_add_func("/forecast/tune-learns-from-early-stops", test_tune_learns_from_early_stops);
    g_test_add_func("/forecast/caveats", test_caveats);
    g_test_add_func("/forecast/unnamed-crashes", test_crashes_without_names_are_one_bug);
    g_test_add_func("/forecast/growth", test_growth_is_of_edges_only);
    g_test_add_func("/forecast/no-later-bug", test_fit_needs_a_bug_after_the_first_sample);
    return g_test_run();
}
