/* Each part of the criterion, the trade-off and the curves, on cases worked by hand. */
#include "near.h"
#include "stopping/rules/compare_scores.h"
#include "stopping/rules/evaluate.h"
#include "stopping/rules/tradeoff.h"
#include "timelines.h"

#include "base/text.h"

/*                            10 s ... 80 s */
#define SAMPLE_BUGS "01222333"
#define SAMPLE_COVERAGE "47889999"

static double stop_s(const Trial *trial, Criterion criterion)
{
    return criterion_stop(&criterion, trial)->time_s;
}

static double sample_stop_s(Criterion criterion)
{
    g_autoptr(GPtrArray) trials = trials_new();
    criterion.measure = MEASURE_COVERAGE;
    return stop_s(add_trial(trials, "s", SAMPLE_BUGS, SAMPLE_COVERAGE), criterion);
}

/* Green Fuzzing, Definition 3. */
static void saturation_is_little_growth_over_a_window(void)
{
    assert_near(sample_stop_s((Criterion){.window_s = 10}), 40);
    assert_near(sample_stop_s((Criterion){.window_s = 20}), 70);
    assert_near(sample_stop_s((Criterion){.window_s = 11}), 70);
    assert_near(sample_stop_s((Criterion){.window_s = 20, .epsilon = 1}), 40);
    assert_near(sample_stop_s((Criterion){.window_s = 40}), 80);
    assert_near(sample_stop_s((Criterion){.window_s = 20, .watches_bugs = true}), 50);
}

static void a_budget_ends_a_trial_but_not_before_the_floor(void)
{
    assert_near(sample_stop_s((Criterion){.budget_s = 20}), 20);
    assert_near(sample_stop_s((Criterion){.budget_s = 25, .window_s = 20}), 30);
    assert_near(sample_stop_s((Criterion){.budget_s = 20, .floor_window_s = 20}), 70);

    /* Coverage is flat at 40 s. That it grows again at 50 s does not bring the floor back. */
    assert_near(sample_stop_s((Criterion){.budget_s = 50, .floor_window_s = 10}), 50);
}

static void a_trial_has_its_least_time_and_inputs(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    Trial *trial = add_trial(trials, "s", SAMPLE_BUGS, SAMPLE_COVERAGE);
    Criterion criterion = {.measure = MEASURE_COVERAGE, .window_s = 10};

    trial->min_time_s = 40;
    assert_near(stop_s(trial, criterion), 40);
    trial->min_time_s = 41;
    assert_near(stop_s(trial, criterion), 60);

    trial->min_time_s = 0;
    trial->min_inputs = 101;
    assert_near(stop_s(trial, criterion), 40);

    for (size_t i = 0; i < trial->samples->len; i++)
        tick_of(trial, i)->inputs = 100.0 * i;
    assert_near(stop_s(trial, criterion), 70);
    trial->min_inputs = 100;
    assert_near(stop_s(trial, criterion), 40);
}

static double rate_stop_s(double level, int falling_term)
{
    Criterion criterion = {.rate = {.unit_s = 10, .level = level}};
    criterion.rate.slopes[falling_term] = -1;
    return sample_stop_s(criterion);
}

static void a_rate_stops_once_its_logarithm_is_negative(void)
{
    assert_near(rate_stop_s(log(4.5), TERM_AGE), 50);
    assert_near(rate_stop_s(log(1.5), TERM_FLAT), 40);
    assert_near(rate_stop_s(log(2.5), TERM_FLAT), 70);
    assert_near(rate_stop_s(1.5, TERM_BUGS), 30);
    assert_near(rate_stop_s(2, TERM_BUGS), 60);
}

static void coverage_can_mean_functions_in_our_own_trials_only(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    Trial *trial = add_trial(trials, "s", SAMPLE_BUGS, SAMPLE_COVERAGE);
    Criterion criterion = {
        .measure = MEASURE_COVERAGE, .window_s = 10, .by_functions = FUNCTIONS_IN_OWN_TRIALS};
    g_assert_true(criterion_applies(&criterion, trial));
    g_assert_true(criterion_uses_edges(&criterion, trial));

    trial->is_own = true;
    g_assert_cmpint(criterion_measure(&criterion, trial), ==, MEASURE_FUNCTIONS);
    g_assert_false(criterion_applies(&criterion, trial));
    g_assert_false(criterion_uses_edges(&criterion, trial));

    g_assert_true(criterion_switch_to_edges(&criterion));
    g_assert_true(criterion_uses_edges(&criterion, trial));
    g_assert_false(criterion_switch_to_edges(&criterion));

    g_assert_true(
        criterion_applies(&(Criterion){.measure = MEASURE_FUNCTIONS, .budget_s = 9}, trial));
}

static void assert_text(Criterion criterion, const char *expected)
{
    g_autofree char *text = criterion_text(&criterion);
    g_assert_cmpstr(text, ==, expected);
}

static void a_criterion_in_words(void)
{
    assert_text((Criterion){.window_s = 20, .epsilon = 1, .budget_s = 30},
                "crashes up by at most 1 in 20 s, or at 30 s");
    assert_text((Criterion){.window_s = 30, .budget_s = 30, .floor_window_s = 5},
                "at 30 s; not before coverage is flat for 5 s");
    assert_text((Criterion){.worth_s = 9}, "the next bug is expected to cost over 9 s of CPU time");
}

static GArray *numbers_of(size_t count, const double *numbers)
{
    GArray *array = g_array_new(false, false, sizeof(double));
    return g_array_append_vals(array, numbers, count);
}

/* Green Fuzzing, section 4.3.6. With a window of 10 s, coverage stops the trials at 20 s and 30 s,
 * and crashes at 40 s and 50 s. */
static void the_tradeoff_is_time_saved_and_bugs_missed(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "s", "12333333", "11111111")->subject_bugs = 10;
    add_trial(trials, "s", "12344455", "12222222")->subject_bugs = 10;

    g_autoptr(GArray) windows_s = numbers_of(2, (double[]){20, 10});
    g_autoptr(GArray) epsilons = numbers_of(1, (double[]){0});
    g_autoptr(GArray) none = numbers_of(0, NULL);
    ReplayOptions options = {
        .windows_s = windows_s, .epsilons = epsilons, .budgets_s = none, .worths_s = none};
    g_autoptr(Replay) replay = replay_new(trials, &options);
    g_assert_cmpuint(replay->strategies->len, ==, 4);
    const Strategy *by_coverage = replay_strategy(replay, 3);

    Tradeoff to_end = tradeoff_measure(replay, by_coverage, AGAINST_END, 0, 2);
    assert_near(to_end.saved_s.mean, 55);
    assert_near(to_end.saved_share.mean, 55.0 / 80);
    assert_near(to_end.missed.mean, 1.5);
    assert_near(summary_deviation(&to_end.missed), sqrt(0.5));
    assert_near(to_end.missed_share.mean, 0.15);

    Tradeoff to_crashes = tradeoff_measure(replay, by_coverage, AGAINST_CRASHES, 1, 1);
    assert_near(to_crashes.saved_s.mean, 20);
    assert_near(to_crashes.missed.mean, 1);
    assert_near(tradeoff_measure(replay, by_coverage, AGAINST_FUNCTIONS, 0, 2).saved_s.count, 0);
    assert_near(cpu_saved_s(trials, by_coverage->stops), 110);

    /* Coverage keeps 5 of the 8 bugs with the short window, and 7 with the long one. */
    g_assert_true(evaluate_main_strategy(replay, 0.6) == by_coverage);
    g_assert_true(evaluate_main_strategy(replay, 0.8) == replay_strategy(replay, 2));
    g_assert_null(evaluate_main_strategy(replay, 0.9));
}

static const Curve *curve_named(const GArray *curves, const char *label)
{
    for (guint i = 0; i < curves->len; i++)
        if (g_str_equal(g_array_index(curves, Curve, i).label, label))
            return &g_array_index(curves, Curve, i);
    g_assert_not_reached();
}

static void curves_give_the_least_time_for_a_share_of_the_bugs(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "s", "1111111111", "1111111111");
    add_trial(trials, "s", "0000111111", "1234555555");
    g_autoptr(GArray) curves = curves_new(trials, &(CurveOptions){.jobs = 1});
    g_assert_cmpuint(curves->len, ==, 4);

    const Curve *budget = curves_budget(curves);
    assert_near(curve_at(budget, 0.2).mean_s, 10);
    assert_near(curve_at(budget, 0.6).mean_s, 18);
    assert_near(curve_at(budget, 1).mean_s, 50);

    assert_near(curve_at(curve_named(curves, "hindsight"), 1).mean_s, (10 + 50) / 2.0);
    assert_near(curve_at(curve_named(curves, "coverage"), 1).mean_s, (20 + 60) / 2.0);
    assert_near(curve_at(curve_named(curves, "crashes"), 1).mean_s, (50 + 90) / 2.0);
    g_assert_cmpstr(curves_cheapest(curves, 1)->label, ==, "coverage");
}

/* Half of 400 trials have their bug at 10 s, and half at 100 s. The mean is 55 s and its standard
 * error 45 / 20, so 95% lie within 4.41 s. */
static void assert_interval(const char *late_subject, double half_width_s, double tolerance_s)
{
    g_autoptr(GPtrArray) trials = trials_new();
    for (int i = 0; i < 200; i++)
        add_trial(trials, "early", "1111111111", NULL);
    for (int i = 0; i < 200; i++)
        add_trial(trials, late_subject, "0000000001", NULL);

    g_autoptr(GArray) curves =
        curves_new(trials, &(CurveOptions){.with_intervals = true, .jobs = 1});
    const Curve *hindsight = curve_named(curves, "hindsight");
    g_assert_cmpfloat_with_epsilon(hindsight->low_s[N_KEEP_STEPS - 1], 55 - half_width_s,
                                   tolerance_s);
    g_assert_cmpfloat_with_epsilon(hindsight->high_s[N_KEEP_STEPS - 1], 55 + half_width_s,
                                   tolerance_s);
}

static void intervals_hold_95_percent_and_resample_within_a_subject(void)
{
    assert_interval("early", 4.41, 0.5);
    assert_interval("late", 0, 1e-6);
}

static void add_crash(Trial *trial, double time_s, const char *bug)
{
    trial_add_crash(trial, (RecordedCrash){.time_s = time_s, .bug = g_strdup(bug)});
}

/* SASTFuzz, sections 5.2.1 to 5.2.3. Three bugs are known, and a missed one costs the 40 s. */
static void groups_are_scored_by_bugs_targets_and_time_to_error(void)
{
    g_autoptr(GPtrArray) plain = trials_new();
    Trial *first = add_trial(plain, "s", "1122", NULL);
    add_crash(first, 5, "a");
    add_crash(first, 15, "a");
    add_crash(first, 30, "b");
    trial_record_crashes(add_trial(plain, "s", "0000", NULL));

    g_autoptr(GPtrArray) directed = trials_new();
    Trial *second = add_trial(directed, "s", "1222", NULL);
    add_crash(second, 2, "c");
    add_crash(second, 12, "a");
    second->inputs = 50;
    second->target_hits = string_map_new(NULL);
    tally_add(second->target_hits, "x.c:1:0", 10);
    tally_add(second->target_hits, "x.c:10:0", 0);

    TrialGroup groups[] = {{.trials = plain}, {.trials = directed}};
    compare_scores(groups, 2, NULL);
    assert_near(groups[0].means[SCORE_TIME_TO_ERROR], ((5 + 30 + 40) / 3.0 + 40) / 2);
    assert_near(groups[1].means[SCORE_TIME_TO_ERROR], (2 + 12 + 40) / 3.0);
    assert_near(groups[0].means[SCORE_BUGS], 1);
    assert_near(groups[1].tests[SCORE_BUGS].a12, 0.75);
    assert_near(groups[1].distinct_bugs, 2);
    assert_near(groups[1].exclusive_bugs, 1);
    assert_near(groups[1].means[SCORE_TARGETS], 1);
    assert_near(groups[1].means[SCORE_TARGET_SHARE], 0.1);
    g_assert_true(isnan(groups[0].means[SCORE_TARGETS]));

    compare_scores(groups, 2, "x.c:1");
    assert_near(groups[1].means[SCORE_TARGET_SHARE], 0.2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stopping/saturation", saturation_is_little_growth_over_a_window);
    g_test_add_func("/stopping/budget", a_budget_ends_a_trial_but_not_before_the_floor);
    g_test_add_func("/stopping/minimums", a_trial_has_its_least_time_and_inputs);
    g_test_add_func("/stopping/rate", a_rate_stops_once_its_logarithm_is_negative);
    g_test_add_func("/stopping/by-functions", coverage_can_mean_functions_in_our_own_trials_only);
    g_test_add_func("/stopping/words", a_criterion_in_words);
    g_test_add_func("/stopping/tradeoff", the_tradeoff_is_time_saved_and_bugs_missed);
    g_test_add_func("/stopping/curves", curves_give_the_least_time_for_a_share_of_the_bugs);
    g_test_add_func("/stopping/intervals", intervals_hold_95_percent_and_resample_within_a_subject);
    g_test_add_func("/stopping/groups", groups_are_scored_by_bugs_targets_and_time_to_error);
    return g_test_run();
}
