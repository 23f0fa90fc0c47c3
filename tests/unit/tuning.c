/* Tuning a rule, on trials whose best rule can be seen by eye. */
#include "near.h"
#include "stats/poisson.h"
#include "stopping/rules/completion.h"
#include "stopping/rules/evaluate.h"
#include "stopping/rules/tune.h"
#include "timelines.h"

static TuneOptions budgets_keeping(double keep)
{
    return (TuneOptions){.keep = keep, .kind = RULE_BUDGET, .jobs = 1};
}

static void assert_stops(const GPtrArray *trials, TuneOptions options, const double *expected_s)
{
    g_autoptr(Rule) rule = tune_rule(trials, &options);
    g_autofree const Tick **stops = tune_stops(trials, rule);

    for (guint i = 0; i < trials->len; i++)
        assert_near(stops[i]->time_s, expected_s[i]);
}

static void a_budget_is_the_shortest_that_keeps_the_share(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "s", "0112333333", "1111111111");

    assert_stops(trials, budgets_keeping(0.3), (double[]){20});
    assert_stops(trials, budgets_keeping(0.6), (double[]){40});
    assert_stops(trials, budgets_keeping(0.7), (double[]){50});
}

/* Of six bugs, five must be kept. The last of b is the dearest. */
static void subjects_together_give_up_their_dearest_bugs(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "a", "0123444444", "1111111111");
    add_trial(trials, "b", "0111111122", "1111111111");

    TuneOptions options = budgets_keeping(0.8);
    assert_stops(trials, options, (double[]){50, 20});

    options.each_subject = true;
    assert_stops(trials, options, (double[]){50, 90});

    g_autoptr(Rule) rule = tune_rule(trials, &options);
    assert_near(rule_criterion(rule, "unseen")->budget_s, 50);
}

/* From the first sample on, a bug costs a 17.5 s, b 10 s and c 30 s. */
static void bugs_beyond_the_share_are_given_up(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "a", "0000000444", "1111111111");
    add_trial(trials, "b", "0111111111", "1111111111");
    add_trial(trials, "c", "0000002222", "1111111111");

    /* The four of a are enough. At their price b's would be kept too. */
    assert_stops(trials, budgets_keeping(4 / 7.0), (double[]){80, 10, 10});
}

static void each_half_is_judged_by_the_rule_of_the_other(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    for (int i = 0; i < 2; i++) {
        add_trial(trials, "s", "0011111111", "1111111111");
        add_trial(trials, "s", "0000001111", "1111111111");
    }

    TuneOptions options = budgets_keeping(1);
    g_autofree const Tick **stops = tune_held_out(trials, trials, &options);
    const double expected_s[] = {70, 30, 70, 30};
    for (size_t i = 0; i < 4; i++)
        assert_near(stops[i]->time_s, expected_s[i]);
    assert_near(cost_of_stops(trials, stops).kept, 0.5);

    /* In sample, budgets keep half in 30 s and all in 70 s. */
    assert_near(tune_budgets_time_s(trials, 0.75, false, 1), 50);
    /* Held out, the best keep half in 50 s; only the whole 100 s keep all. */
    assert_near(tune_budgets_time_s(trials, 0.75, true, 1), 75);
}

/* Bugs come for as long as coverage grows, which differs from trial to trial. */
static GPtrArray *trials_that_coverage_foretells(int pairs)
{
    GPtrArray *trials = trials_new();
    for (int i = 0; i < pairs; i++) {
        add_trial(trials, "s", "0222222222", "1222222222");
        add_trial(trials, "s", "0000000333", "1234567888");
    }
    return trials;
}

static void a_window_is_chosen_where_it_beats_every_budget(void)
{
    TuneOptions options = {.keep = 1, .kind = RULE_WINDOW, .jobs = 1};
    g_autoptr(GPtrArray) trials = trials_that_coverage_foretells(2);
    g_autoptr(Rule) rule = tune_rule(trials, &options);

    const Criterion *criterion = rule_criterion(rule, "s");
    g_assert_cmpint(criterion->measure, ==, MEASURE_COVERAGE);
    assert_near(criterion->window_s, 10);
    assert_near(criterion->epsilon, 0);
    assert_stops(trials, options, (double[]){30, 80, 30, 80});

    /* Ten bugs are enough to learn from. An unseen subject has a floor all the same. */
    assert_near(criterion->floor_window_s, 0);
    assert_near(rule->fallback.floor_window_s, 100.0 / 24);

    g_autoptr(GPtrArray) few = trials_that_coverage_foretells(1);
    g_autoptr(Rule) careful = tune_rule(few, &options);
    assert_near(rule_criterion(careful, "s")->floor_window_s, 100.0 / 24);
}

static void a_rate_falls_with_age_and_keeps_just_the_share(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    for (int i = 0; i < 20; i++)
        add_trial(trials, "a", "0467788888", "1111111111");
    for (int i = 0; i < 20; i++)
        add_trial(trials, "b", "0011111111", "1111111111");

    TuneOptions options = {.keep = 0.6, .kind = RULE_RATE, .jobs = 1};
    g_autoptr(Rule) rule = tune_rule(trials, &options);
    const BugRate *rich = &rule_criterion(rule, "a")->rate;
    const BugRate *poor = &rule_criterion(rule, "b")->rate;
    assert_near(rich->unit_s, 1);
    g_assert_cmpfloat(rich->level, >, poor->level + 1);
    assert_near(rich->slopes[TERM_AGE], poor->slopes[TERM_AGE]);

    /* Six of the nine bugs are a's first, and come at the highest rates. */
    g_autofree const Tick **stops = tune_stops(trials, rule);
    assert_near(stops[0]->time_s, 30);
    assert_near(stops[39]->time_s, 10);

    options.each_subject = true;
    g_autoptr(Rule) for_each = tune_rule(trials, &options);
    g_autofree const Tick **own_stops = tune_stops(trials, for_each);
    assert_near(own_stops[0]->bugs, 6);
    assert_near(own_stops[39]->bugs, 1);
}

/* With so many events, the ridge hardly moves the rates from 2 and 6 in a unit of time. */
static void poisson_regression_finds_each_groups_rate(void)
{
    const PoissonRow groups[] = {
        {.columns = {0}, .values = {1}, .exposure = 5e4, .count = 1e5},
        {.columns = {0, 1}, .values = {1, 1}, .exposure = 1e4, .count = 6e4},
    };
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(PoissonRow));
    g_array_append_vals(rows, groups, 2);

    double weights[] = {0, 0, -7};
    poisson_fit(rows, weights, 3);
    g_assert_cmpfloat_with_epsilon(weights[0], log(2), 1e-3);
    g_assert_cmpfloat_with_epsilon(weights[1], log(3), 1e-3);
    assert_near(weights[2], -7);
}

/* Whole trials find a bug every 10 s, so the one that was cut short would have too. */
static void a_short_trial_goes_on_at_its_subjects_rate(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    for (int i = 0; i < 300; i++)
        add_trial(trials, "s", "0123456789", "1111111111");
    add_trial(trials, "s", "012345678", "111111111");
    add_trial(trials, "s", "0123", "1235");

    completion_plan(trials, NAN);
    g_autoptr(GPtrArray) completed = completion_apply(trials);
    g_assert_cmpuint(completion_count(completed), ==, 1);

    const Trial *continued = completed->pdata[301];
    g_assert_cmpuint(trial_recorded(continued), ==, 4);
    g_assert_cmpuint(continued->samples->len, ==, 10);
    assert_near(trial_end(continued)->time_s, 100);
    assert_near(trial_end(continued)->values[MEASURE_COVERAGE], 5);
    g_assert_cmpfloat_with_epsilon(trial_end(continued)->bugs, 9, 0.2);
}

static void a_plan_is_trusted_to_four_times_the_record(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    Trial *trial = add_trial(trials, "s", "0123", NULL);

    trial->planned_s = 1000;
    completion_plan(trials, NAN);
    assert_near(trial->planned_s, 160);

    completion_plan(trials, 1000);
    assert_near(trial->planned_s, 1000);
}

/* The trials find ever more, so the rate is held at its value when the short one ended. */
static void a_continued_trial_keeps_its_pace(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    for (int i = 0; i < 300; i++)
        add_trial(trials, "s", "00011357", NULL);
    Trial *trial = add_trial(trials, "s", "0001", NULL);
    tick_of(trial, 3)->cpu_s = 20;
    tick_of(trial, 3)->inputs = 1000;

    completion_plan(trials, NAN);
    g_autoptr(GArray) laws = power_laws_fit(trials);
    g_autoptr(GPtrArray) completed = completion_apply(trials);
    PowerLaw law = g_array_index(laws, PowerLaw, 0);
    const Tick *end = trial_end(completed->pdata[300]);

    g_assert_cmpfloat(law.power, >, 0);
    assert_near(end->cpu_s, 40);
    assert_near(end->inputs, 2000);
    assert_near(end->bugs, 1 + law.at_one_hour * pow(40 / 3600.0, law.power) * 40 / 3600);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tuning/budget", a_budget_is_the_shortest_that_keeps_the_share);
    g_test_add_func("/tuning/together", subjects_together_give_up_their_dearest_bugs);
    g_test_add_func("/tuning/surplus", bugs_beyond_the_share_are_given_up);
    g_test_add_func("/tuning/held-out", each_half_is_judged_by_the_rule_of_the_other);
    g_test_add_func("/tuning/window", a_window_is_chosen_where_it_beats_every_budget);
    g_test_add_func("/tuning/rate", a_rate_falls_with_age_and_keeps_just_the_share);
    g_test_add_func("/tuning/poisson", poisson_regression_finds_each_groups_rate);
    g_test_add_func("/tuning/completion", a_short_trial_goes_on_at_its_subjects_rate);
    g_test_add_func("/tuning/plan", a_plan_is_trusted_to_four_times_the_record);
    g_test_add_func("/tuning/pace", a_continued_trial_keeps_its_pace);
    return g_test_run();
}
