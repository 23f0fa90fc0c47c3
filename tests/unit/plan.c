/* How a fleet shares its budget in turns. */
#include "base/text.h"
#include "fuzz/bugs/verdict.h"
#include "fuzz/fleet/outlook.h"
#include "planned_fleet.h"

static void a_spent_budget_ends_nothing_until_something_is_fuzzed(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "a")->charged_s = 200;

    Job job = next_job(fixture, 0);
    g_assert_cmpstr(job.target->name, ==, "b");
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_WAIT);
    g_assert_true(plan_extend_turn(fixture->state, &fixture->fleet, 1, &job));

    charge(fixture, "b", 2);
    g_assert_false(plan_extend_turn(fixture->state, &fixture->fleet, 1, &job));
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_NONE);
}

static void overlapping_workers_spend_one_budget(Fixture *fixture, UNUSED)
{
    fixture->fleet.budget_s = 1234;
    make_all_ready(fixture);
    Job jobs[WORKERS] = {next_job(fixture, 0), next_job(fixture, 1)};

    for (size_t turn = 0; jobs[0].kind != JOB_NONE || jobs[1].kind != JOB_NONE; turn++) {
        g_assert_cmpuint(turn, <, 100);
        Job *job = &jobs[turn % WORKERS];
        if (job->kind == JOB_TURN)
            charge(fixture, job->target->name, job->turn_s);
        *job = next_job(fixture, turn % WORKERS);
    }

    assert_near(call_spent_s(&fixture->state->call), 1234);
}

static void a_turn_is_a_fifth_of_a_share_within_limits(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    assert_near(next_job(fixture, 0).turn_s, 10);
    assert_near(next_job(fixture, 0).longest_s, 50);

    target(fixture, "c")->state = TARGET_BLOCKED;
    assert_near(next_job(fixture, 0).turn_s, 15);

    fixture->fleet.sharing.worth_s = 40;
    assert_near(next_job(fixture, 0).turn_s, 4);
    fixture->fleet.sharing.worth_s = 5;
    assert_near(next_job(fixture, 0).turn_s, 1);

    fixture->fleet.sharing.worth_s = 0;
    fixture->fleet.budget_s = 1e5;
    assert_near(next_job(fixture, 0).turn_s, 60);
}

static void a_target_of_unknown_reach_gets_a_short_turn(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "a")->figures.reach = CHANGE_MISSED;
    target(fixture, "b")->figures.reach = CHANGE_UNKNOWN;

    Job relevant = next_job(fixture, 0);
    g_assert_cmpstr(relevant.target->name, ==, "c");
    assert_near(relevant.turn_s, 30);

    Job unknown = next_job(fixture, 1);
    g_assert_cmpstr(unknown.target->name, ==, "b");
    assert_near(unknown.turn_s, 0.25 * 150 / 3);
}

static void workers_on_one_target_have_slots_and_share_its_rest(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "b")->state = TARGET_FAILED;
    target(fixture, "c")->state = TARGET_FAILED;
    charge(fixture, "a", 100);

    g_assert_cmpuint(next_job(fixture, 0).slot, ==, 0);
    Job second = next_job(fixture, 1);
    g_assert_cmpuint(second.slot, ==, 1);
    assert_near(second.turn_s, 150 - 100 - 30);

    plan_note_stopping(fixture->state, 1);
    assert_near(next_job(fixture, 1).turn_s, 30);

    charge(fixture, "a", 49);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_NONE);
}

static void turns_that_grow_stay_within_a_share_and_the_budget(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "c", 80);
    Job first = next_job(fixture, 0);
    Job second = next_job(fixture, 1);

    g_assert_true(extend(fixture, 0, &first));
    assert_near(first.turn_s, 11);
    while (extend(fixture, 0, &first))
        g_assert_cmpfloat(first.turn_s, <=, 50 + 1e-9);
    assert_near(first.turn_s, 50);

    while (extend(fixture, 1, &second))
        g_assert_cmpfloat(second.turn_s, <=, 20 + 1e-9);
    assert_near(second.turn_s, 150 - 80 - 50);
}

static void a_turn_goes_beyond_the_budget_only_while_nothing_is_fuzzed(Fixture *fixture, UNUSED)
{
    /* What is spent, and the longest turn. A call may spend 20 s beyond its 150. */
    static const double cases[][2] = {{150, 15}, {160, 10}, {200, 2}};
    make_all_ready(fixture);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        target(fixture, "a")->charged_s = cases[i][0];
        Job job = next_job(fixture, 0);
        while (extend(fixture, 0, &job))
            g_assert_cmpfloat(job.turn_s, <, 16);
        assert_near(job.turn_s, cases[i][1]);
    }
}

static void workers_may_overrun_by_half_of_the_room(Fixture *fixture, UNUSED)
{
    fixture->fleet.jobs = WORKERS;
    charge(fixture, "a", 100);
    assert_near(plan_overrun_s(fixture->state, &fixture->fleet, 1), (50 + 20) / 2.0 / WORKERS);
    charge(fixture, "a", 70);
    assert_near(plan_overrun_s(fixture->state, &fixture->fleet, 1), 2);
}

static void a_worker_keeps_its_slot_while_its_fuzzer_runs(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "b")->state = target(fixture, "c")->state = TARGET_FAILED;
    next_job(fixture, 0);
    next_job(fixture, 1);
    plan_assign(fixture->state, 1, &(Job){.kind = JOB_NONE});

    g_assert_cmpuint(next_job(fixture, 1).slot, ==, 1);
    plan_note_stopping(fixture->state, 2);
    g_assert_cmpuint(next_job(fixture, 1).slot, ==, 0);
}

static void a_turn_under_way_counts_as_having_found_nothing(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "a", 20);
    charge(fixture, "b", 25);
    charge(fixture, "c", 40);

    g_assert_cmpstr(next_job(fixture, 0).target->name, ==, "a");
    g_assert_cmpstr(next_job(fixture, 1).target->name, ==, "b");
}

static void under_an_equal_split_a_long_turn_ends_with_the_share(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    fixture->fleet.sharing.policy = POLICY_EQUAL;
    charge(fixture, "a", 10);
    charge(fixture, "b", 30);
    charge(fixture, "c", 30);
    target(fixture, "a")->upkeep.load_s = 4.8;
    target(fixture, "a")->upkeep_s = 5;
    kept_target(fixture->state, "a")->corpus.is_traced = true;

    assert_near(next_job(fixture, 0).turn_s, 50 - 10 - 5);
    fixture->fleet.sharing.worth_s = 40;
    assert_near(next_job(fixture, 0).turn_s, 4);
}

static void a_slow_corpus_gets_longer_turns_and_then_a_part(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "a")->upkeep.load_s = 0.8;
    assert_near(next_job(fixture, 0).turn_s, 20);

    target(fixture, "a")->upkeep.load_s = 4.8;
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_TRACE);
    kept_target(fixture->state, "a")->corpus.is_traced = true;
    assert_near(next_job(fixture, 0).turn_s, 25);
    assert_near(next_job(fixture, 0).part_share, 0);

    target(fixture, "a")->upkeep.load_s = 74.8;
    assert_near(next_job(fixture, 0).part_share, 0.15 * 25 / 75);
}

static void every_other_turn_of_a_stalled_target_starts_from_a_part(Fixture *fixture, UNUSED)
{
    fixture->fleet.budget_s = 1000;
    make_all_ready(fixture);
    target(fixture, "b")->state = TARGET_FAILED;
    target(fixture, "c")->state = TARGET_FAILED;

    charge(fixture, "a", 50);
    charge(fixture, "a", 50);
    g_assert_false(next_job(fixture, 0).is_varied);
    charge(fixture, "a", 50);
    assert_near(next_job(fixture, 0).part_share, 0.25);

    target(fixture, "a")->upkeep.was_partial = true;
    g_assert_false(next_job(fixture, 0).is_varied);
    target(fixture, "a")->upkeep.was_partial = false;
    call_add_sample(fixture->state, "a", 50, 0, 101);
    g_assert_false(next_job(fixture, 0).is_varied);
}

static void inputs_are_cut_short_unless_a_timeout_fails_the_call(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    kept_target(fixture->state, "a")->corpus.limit_s = 1;
    assert_near(next_job(fixture, 0).limit_s, 1);
    fixture->fleet.fail_on = FAIL_ON_TIMEOUT;
    assert_near(next_job(fixture, 0).limit_s, 0);
}

static void steered_turns_are_short_and_leave_a_share_unsteered(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    fixture->fleet.diff = "a..b";
    target(fixture, "b")->state = target(fixture, "c")->state = TARGET_FAILED;
    CallTarget *steered = target(fixture, "a");
    steered->bearing.can_steer = true;

    for (Job job; (job = next_job(fixture, 0)).kind == JOB_TURN;) {
        g_assert_true(job.is_steered || steered->charged_s > 0);
        g_assert_true(!job.is_steered || job.turn_s < 15);
        steered->figures.steered_s += job.is_steered ? job.turn_s : 0;
        charge(fixture, "a", job.turn_s);
    }
    g_assert_cmpfloat_with_epsilon(steered->figures.steered_s / steered->charged_s, 0.75, 0.1);
}

static void a_target_that_runs_the_change_comes_before_one_that_may_use_it(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "a")->figures.reach = CHANGE_BUILT_IN;
    target(fixture, "b")->figures.reach = CHANGE_MISSED;
    target(fixture, "c")->figures.reach = CHANGE_REACHED;

    g_assert_cmpstr(next_job(fixture, 0).target->name, ==, "c");
    g_assert_cmpstr(next_job(fixture, 1).target->name, ==, "a");
}

static void a_near_target_comes_first_until_one_reaches_the_change(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        target(fixture, targets[i].name)->figures.reach = CHANGE_MISSED;

    target(fixture, "b")->bearing.is_near = true;
    g_assert_cmpint(call_sharing_target(fixture->state, "a").relevance, ==, RELEVANCE_LOW);
    g_assert_cmpint(call_sharing_target(fixture->state, "b").relevance, ==, RELEVANCE_HIGH);

    target(fixture, "c")->figures.reach = CHANGE_REACHED;
    g_assert_cmpint(call_sharing_target(fixture->state, "b").relevance, ==, RELEVANCE_LOW);
}

static void a_change_gets_most_of_the_time_and_a_blocked_target_none(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "a")->figures.reach = CHANGE_REACHED;
    target(fixture, "b")->figures.reach = CHANGE_MISSED;
    target(fixture, "c")->state = TARGET_BLOCKED;
    spend_budget(fixture);

    g_assert_cmpfloat(target(fixture, "a")->charged_s, >=, 0.7 * 150);
    g_assert_cmpfloat(target(fixture, "c")->charged_s, ==, 0);
}

static FleetResult *outlook_of(Fixture *fixture, double ahead_s)
{
    FleetResult *result = fleet_result_new();
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        TargetResult *listed = target_result_new();
        text_set(&listed->name, targets[i].name);
        g_ptr_array_add(result->targets, listed);
    }

    fixture->fleet.ahead_s = ahead_s;
    outlook_add(result, &fixture->fleet, fixture->state);
    return result;
}

/* The flat forecaster expects one bug in each doubling. */
static void the_time_ahead_is_split_and_young_targets_get_no_number(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "a", 100);
    charge(fixture, "b", 49);
    charge(fixture, "c", 100);
    target(fixture, "c")->state = TARGET_BLOCKED;

    g_autoptr(FleetResult) near = outlook_of(fixture, 600);
    assert_near(near->forecast.expected_bugs, 2);
    assert_near(near->forecast.ahead_s, 600);
    g_assert_cmpuint(near->too_early, ==, 1);

    g_autoptr(FleetResult) far = outlook_of(fixture, 2 * 6401);
    g_assert_true(isnan(far->forecast.expected_bugs) && isnan(far->forecast.chance_of_bug));
    g_assert_cmpuint(far->too_early, ==, 2);
}

static void the_history_of_the_fleet_sums_its_targets(Fixture *fixture, UNUSED)
{
    call_add_sample(fixture->state, "a", 10, 0, 100);
    call_add_sample(fixture->state, "b", 20, 0, 7);
    call_add_sample(fixture->state, "a", 5, 0, 110);

    const Tick *last = trial_end(fixture->state->history);
    assert_near(last->time_s, 35);
    assert_near(last->values[MEASURE_COVERAGE], 117);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_case("/plan/some-fuzzing", a_spent_budget_ends_nothing_until_something_is_fuzzed);
    add_case("/plan/one-budget", overlapping_workers_spend_one_budget);
    add_case("/plan/turns", a_turn_is_a_fifth_of_a_share_within_limits);
    add_case("/plan/unknown-reach", a_target_of_unknown_reach_gets_a_short_turn);
    add_case("/plan/growing", turns_that_grow_stay_within_a_share_and_the_budget);
    add_case("/plan/slots", workers_on_one_target_have_slots_and_share_its_rest);
    add_case("/plan/last-resort", a_turn_goes_beyond_the_budget_only_while_nothing_is_fuzzed);
    add_case("/plan/overrun", workers_may_overrun_by_half_of_the_room);
    add_case("/plan/same-slot", a_worker_keeps_its_slot_while_its_fuzzer_runs);
    add_case("/plan/under-way", a_turn_under_way_counts_as_having_found_nothing);
    add_case("/plan/equal", under_an_equal_split_a_long_turn_ends_with_the_share);
    add_case("/plan/slow-corpus", a_slow_corpus_gets_longer_turns_and_then_a_part);
    add_case("/plan/stalled", every_other_turn_of_a_stalled_target_starts_from_a_part);
    add_case("/plan/cutting", inputs_are_cut_short_unless_a_timeout_fails_the_call);
    add_case("/plan/steered", steered_turns_are_short_and_leave_a_share_unsteered);
    add_case("/plan/runs-the-change",
             a_target_that_runs_the_change_comes_before_one_that_may_use_it);
    add_case("/plan/near", a_near_target_comes_first_until_one_reaches_the_change);
    add_case("/plan/shares", a_change_gets_most_of_the_time_and_a_blocked_target_none);
    add_case("/plan/outlook", the_time_ahead_is_split_and_young_targets_get_no_number);
    add_case("/plan/history", the_history_of_the_fleet_sums_its_targets);
    return g_test_run();
}
