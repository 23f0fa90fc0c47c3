/* The sharing policy and its replay, on cases worked by hand. */
#include "near.h"
#include "stopping/forecast/fit.h"
#include "stopping/forecast/sharing_study.h"
#include "timelines.h"

/* A doubling brings 0.2 bugs plus the recent ones, so the next costs ln 2 times the age over that.
 */
static const Forecaster proportional = {.with_edges = {0, 1}, .without_edges = {0, 1}, .size = 1};

static SharingTarget target_with(double spent_s, double recent_bugs, Relevance relevance)
{
    Past past = {.samples = 9,
                 .age_s = spent_s,
                 .bugs = recent_bugs,
                 .root_age_sum = recent_bugs * sqrt(spent_s),
                 .edge_growth = NAN};
    return (SharingTarget){
        .past = past, .spent_s = spent_s, .relevance = relevance, .is_available = true};
}

static SharingTarget relevant(double spent_s, double recent_bugs)
{
    return target_with(spent_s, recent_bugs, RELEVANCE_HIGH);
}

static void assert_choice(Sharing sharing, const SharingTarget targets[3], gssize expected,
                          TurnReason expected_reason)
{
    sharing.forecaster = &proportional;
    TurnReason reason;
    g_assert_cmpint(sharing_choose(&sharing, targets, 3, &reason), ==, expected);
    if (expected >= 0)
        g_assert_cmpint(reason, ==, expected_reason);
}

static const Sharing by_forecast = {.policy = POLICY_FORECAST};
static const Sharing equally = {.policy = POLICY_EQUAL};

static void the_cheapest_next_bug_wins(void)
{
    /* The costs are as 500, 200 and 250. */
    SharingTarget targets[] = {relevant(100, 0), relevant(240, 1), relevant(300, 1)};
    assert_choice(by_forecast, targets, 1, TURN_CHEAPEST);
    assert_choice(equally, targets, 0, TURN_EQUAL);

    targets[1].is_available = false;
    assert_choice(by_forecast, targets, 2, TURN_CHEAPEST);

    const Forecaster hopeful = {.without_edges = {2, 1}};
    targets[0].forecaster = &hopeful;
    assert_choice(by_forecast, targets, 0, TURN_CHEAPEST);
}

static void a_tie_goes_to_the_first(void)
{
    SharingTarget targets[] = {relevant(200, 0), relevant(100, 0), relevant(100, 0)};
    assert_choice(by_forecast, targets, 1, TURN_CHEAPEST);
}

/* The mean is 100 s, so the floor is 40 s. */
static void a_target_below_the_floor_comes_before_the_cheapest(void)
{
    assert_choice(by_forecast,
                  (SharingTarget[]){relevant(161, 9), relevant(39, 0), relevant(100, 0)}, 1,
                  TURN_BELOW_FLOOR);
    assert_choice(by_forecast,
                  (SharingTarget[]){relevant(160, 9), relevant(40, 0), relevant(100, 0)}, 0,
                  TURN_CHEAPEST);
}

static void first_turns_go_to_relevant_targets_and_then_to_unknown_ones(void)
{
    SharingTarget targets[] = {target_with(0, 0, RELEVANCE_LOW),
                               target_with(0, 0, RELEVANCE_UNKNOWN), relevant(0, 0)};
    assert_choice(by_forecast, targets, 2, TURN_FIRST);

    targets[2] = relevant(10, 9);
    assert_choice(by_forecast, targets, 1, TURN_FIRST);

    targets[1] = target_with(10, 0, RELEVANCE_UNKNOWN);
    assert_choice(by_forecast, targets, 2, TURN_CHEAPEST);
}

static void others_get_a_fifth_while_a_relevant_target_can_use_the_time(void)
{
    SharingTarget targets[] = {relevant(81, 0), target_with(10, 9, RELEVANCE_LOW),
                               target_with(9, 0, RELEVANCE_UNKNOWN)};
    assert_choice(by_forecast, targets, 1, TURN_CHEAPEST);

    targets[0] = relevant(76, 0);
    assert_choice(by_forecast, targets, 0, TURN_CHEAPEST);
    assert_choice(equally, targets, 0, TURN_EQUAL);

    /* The relevant target's next bug costs 263 s. */
    assert_choice((Sharing){.worth_s = 260}, targets, 1, TURN_CHEAPEST);
}

static void a_worth_ends_all_but_first_turns(void)
{
    /* The cheapest bug costs 100 ln 2 / 1.2 = 57.8 s. */
    SharingTarget targets[] = {relevant(100, 0), relevant(100, 1), relevant(100, 0)};
    assert_choice((Sharing){.worth_s = 58}, targets, 1, TURN_CHEAPEST);
    assert_choice((Sharing){.worth_s = 57}, targets, -1, 0);

    targets[2].spent_s = 0;
    assert_choice((Sharing){.worth_s = 57}, targets, 2, TURN_FIRST);
}

static void a_turn_is_a_tenth_of_the_time_so_far(void)
{
    SharingTarget target = relevant(300, 0);
    assert_near(sharing_turn_s(&target, 5), 30);
    assert_near(sharing_turn_s(&target, 60), 60);
}

/* A letter of `crashes` is a crash of that bug just before the sample; a dot is none. */
static void add_named_trial(GPtrArray *trials, const char *subject, const char *crashes)
{
    g_autofree char *zeroes = g_strnfill(strlen(crashes), '0');
    Trial *trial = add_trial(trials, subject, zeroes, NULL);
    trial_record_crashes(trial);

    for (size_t i = 0; crashes[i]; i++) {
        if (crashes[i] == '.')
            continue;
        RecordedCrash crash = {.time_s = STEP_S * (i + 1.0), .bug = g_strndup(&crashes[i], 1)};
        trial_add_crash(trial, crash);
    }
}

static SharingOutcome replay_with(const GPtrArray *trials, double each_s)
{
    SharingOptions options = {
        .each_s = each_s, .repeats = 2, .seed = 1, .forecaster = &proportional};
    return sharing_replay(trials, &options);
}

/* Ten samples are shared. Equally, the rich subject has the even ones. By the forecast it has all
 * but the first and the seventh, which the floor gives the quiet one once 10 s < 0.4 * 60 s / 2. */
static void the_replay_gives_a_rich_subject_more_time(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_named_trial(trials, "quiet", "...z......");
    add_named_trial(trials, "rich", "abcdefghij");
    SharingOutcome outcome = replay_with(trials, 50);
    assert_near(outcome.fleets, 1);
    assert_near(outcome.subjects, 2);
    g_assert_cmpuint(outcome.out_of_trials, ==, 0);

    const SharingCurve *equal = &outcome.curves[POLICY_EQUAL];
    assert_near(equal->bugs[18], 0);
    assert_near(equal->bugs[19], 1);
    assert_near(equal->bugs[SHARING_STEPS - 1], 6);
    assert_near(equal->subjects_with_bug[SHARING_STEPS - 1], 2);

    const SharingCurve *forecast = &outcome.curves[POLICY_FORECAST];
    assert_near(forecast->bugs[69], 5);
    assert_near(forecast->bugs[SHARING_STEPS - 1], 8);
    assert_near(forecast->subjects_with_bug[SHARING_STEPS - 1], 1);
    assert_near(sharing_budget_for(forecast, 6), 0.8);
    assert_near(sharing_budget_for(forecast, 5.5), 0.795);
    g_assert_true(isnan(sharing_budget_for(equal, 7)));
}

static void a_bug_that_a_later_trial_finds_again_is_not_new(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_named_trial(trials, "s", "ab");
    add_named_trial(trials, "s", "bc");

    SharingOutcome outcome = replay_with(trials, 50);
    assert_near(outcome.curves[POLICY_EQUAL].bugs[39], 2);
    assert_near(outcome.curves[POLICY_EQUAL].bugs[SHARING_STEPS - 1], 3);
    g_assert_cmpuint(outcome.out_of_trials, ==, 2 * N_POLICIES);
}

/* Two quiet subjects take turns until each has had 110 s. The next turn is 11 s, or two samples,
 * so the first subject's 13th sample ends after 240 s in all, and not after 250 s. */
static void the_replay_lengthens_turns(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_named_trial(trials, "first", "............a");
    add_named_trial(trials, "second", ".............");
    SharingOutcome outcome = replay_with(trials, 500);

    assert_near(outcome.curves[POLICY_FORECAST].bugs[22], 0);
    assert_near(outcome.curves[POLICY_FORECAST].bugs[23], 1);
    assert_near(outcome.curves[POLICY_EQUAL].bugs[23], 0);
    assert_near(outcome.curves[POLICY_EQUAL].bugs[24], 1);
}

static void assert_fitted_on(const Forecaster *forecaster, const char *bugs)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "s", bugs, NULL);
    Forecaster expected;
    g_assert_true(forecast_fit(trials, &expected));

    g_assert_nonnull(forecaster);
    assert_near(forecaster->without_edges[0], expected.without_edges[0]);
    assert_near(forecaster->most_bugs, expected.most_bugs);
}

static void a_subject_that_is_left_out_is_forecast_from_the_others(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "poor", "0000011111", NULL);
    add_trial(trials, "rich", "0123456789", NULL);

    g_autoptr(GHashTable) forecasters = sharing_study_leave_out(trials, NULL);
    assert_fitted_on(g_hash_table_lookup(forecasters, "poor"), "0123456789");
    assert_fitted_on(g_hash_table_lookup(forecasters, "rich"), "0000011111");

    g_ptr_array_remove_index(trials, 1);
    add_trial(trials, "quiet", "0000000000", NULL);
    g_assert_null(sharing_study_leave_out(trials, NULL));
}

/* The equal split has its six bugs after 100 s, and the forecast after 80 s. */
static void the_gain_is_the_time_saved_for_the_equal_splits_bugs(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_named_trial(trials, "quiet", "...z......");
    add_named_trial(trials, "rich", "abcdefghij");
    SharingOutcome outcome = replay_with(trials, 50);

    SharingGain gain = sharing_study_gain(&outcome, 50);
    assert_near(gain.bugs[POLICY_FORECAST], 8);
    assert_near(gain.subjects_with_bug[POLICY_EQUAL], 2);
    assert_near(gain.saved_s, 20);

    g_autoptr(GString) table = sharing_study_table(&outcome, 50);
    g_assert_nonnull(strstr(table->str, "\nequal,10,1,1\n"));
    g_assert_nonnull(strstr(table->str, "\nforecast,50,8,1\n"));
}

static void only_trials_that_name_their_bugs_are_studied_and_of_two_subjects(void)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, "counted", "0123", NULL);
    g_assert_null(sharing_study_trials(trials));
    add_named_trial(trials, "first", "a");
    g_assert_null(sharing_study_trials(trials));

    add_named_trial(trials, "second", "b");
    g_autoptr(GPtrArray) studied = sharing_study_trials(trials);
    g_assert_cmpuint(studied->len, ==, 2);
}

/* Each has two of the eight samples before its growth is known. One then gets all that are left. */
static void the_replay_favours_a_subject_whose_edges_grow(void)
{
    const Forecaster by_edges = {.with_edges = {0, 0, 1}, .size = 1};
    g_autoptr(GPtrArray) trials = trials_new();
    add_named_trial(trials, "flat", "........");
    add_named_trial(trials, "growing", ".....a..");
    for (size_t i = 0; i < 8; i++) {
        tick_of(trials->pdata[0], i)->values[MEASURE_COVERAGE] = 100;
        tick_of(trials->pdata[1], i)->values[MEASURE_COVERAGE] = 100 + 10.0 * i;
    }

    SharingOptions options = {.each_s = 40, .repeats = 1, .forecaster = &by_edges};
    SharingOutcome outcome = sharing_replay(trials, &options);
    assert_near(outcome.curves[POLICY_FORECAST].bugs[SHARING_STEPS - 1], 1);
    assert_near(outcome.curves[POLICY_EQUAL].bugs[SHARING_STEPS - 1], 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sharing/cheapest", the_cheapest_next_bug_wins);
    g_test_add_func("/sharing/tie", a_tie_goes_to_the_first);
    g_test_add_func("/sharing/floor", a_target_below_the_floor_comes_before_the_cheapest);
    g_test_add_func("/sharing/first", first_turns_go_to_relevant_targets_and_then_to_unknown_ones);
    g_test_add_func("/sharing/others", others_get_a_fifth_while_a_relevant_target_can_use_the_time);
    g_test_add_func("/sharing/worth", a_worth_ends_all_but_first_turns);
    g_test_add_func("/sharing/turn", a_turn_is_a_tenth_of_the_time_so_far);
    g_test_add_func("/sharing/replay", the_replay_gives_a_rich_subject_more_time);
    g_test_add_func("/sharing/later-trials", a_bug_that_a_later_trial_finds_again_is_not_new);
    g_test_add_func("/sharing/longer-turns", the_replay_lengthens_turns);
    g_test_add_func("/sharing/leave-out", a_subject_that_is_left_out_is_forecast_from_the_others);
    g_test_add_func("/sharing/gain", the_gain_is_the_time_saved_for_the_equal_splits_bugs);
    g_test_add_func("/sharing/studied",
                    only_trials_that_name_their_bugs_are_studied_and_of_two_subjects);
    g_test_add_func("/sharing/edges", the_replay_favours_a_subject_whose_edges_grow);
    return g_test_run();
}
