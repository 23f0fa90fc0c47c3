/* How a fleet hands out jobs. No fuzzer runs: the test charges each turn itself. */
#include "fuzz/fleet/plan.h"
#include "fuzz/fleet/call.h"
#include "fuzz/fleet/health.h"
#include "near.h"

#define WORKERS 2

static const Forecaster flat = {.size = 1};
static Target targets[] = {
    {.name = "a", .path = ""}, {.name = "b", .path = ""}, {.name = "c", .path = ""}};

typedef struct {
    FleetState *state;
    Fleet fleet;
    GPtrArray *list;
} Fixture;

static void set_up(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    fixture->state = fleet_state_new();
    fixture->list = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        g_ptr_array_add(fixture->list, &targets[i]);

    fixture->fleet =
        (Fleet){.targets = fixture->list, .budget_s = 150, .sharing = {.forecaster = &flat}};
    g_assert_true(call_join(fixture->state, &fixture->fleet, false));
}

static void tear_down(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    g_ptr_array_unref(fixture->list);
    fleet_state_free(fixture->state);
}

static CallTarget *target(const Fixture *fixture, const char *name)
{
    return call_target(fixture->state, name);
}

static void make_all_ready(Fixture *fixture)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        target(fixture, targets[i].name)->state = TARGET_READY;
}

static Job next_job(Fixture *fixture, size_t worker)
{
    Job job = plan_next_job(fixture->state, &fixture->fleet, worker + 1);
    plan_assign(fixture->state, worker + 1, &job);
    return job;
}

static void charge(Fixture *fixture, const char *name, double cpu_s)
{
    target(fixture, name)->charged_s += cpu_s;
    target(fixture, name)->has_fuzzed = true;
    call_add_sample(fixture->state, name, cpu_s, 0, 100);
}

static void every_target_is_prepared_and_checked_before_any_turn(Fixture *fixture,
                                                                 const void *unused G_GNUC_UNUSED)
{
    health_note_prepared(target(fixture, "a"), 10, WORKERS);
    target(fixture, "c")->state = TARGET_FAILED;

    Job first = next_job(fixture, 0);
    g_assert_cmpint(first.kind, ==, JOB_PREPARE);
    g_assert_cmpstr(first.target->name, ==, "b");
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_WAIT);

    health_note_prepared(target(fixture, "b"), 0, WORKERS);
    health_note_shard(target(fixture, "b"), 0);
    for (size_t worker = 0; worker < WORKERS; worker++) {
        Job check = next_job(fixture, worker);
        g_assert_cmpint(check.kind, ==, JOB_CHECK);
        g_assert_cmpuint(check.slot, ==, worker);
    }

    health_note_shard(target(fixture, "a"), 0);
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_WAIT);
    health_note_shard(target(fixture, "a"), 1);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_TURN);
}

static void a_spent_budget_ends_nothing_until_something_is_fuzzed(Fixture *fixture,
                                                                  const void *unused G_GNUC_UNUSED)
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

static void overlapping_workers_spend_one_budget(Fixture *fixture, const void *unused G_GNUC_UNUSED)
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

static void a_turn_is_a_fifth_of_a_share_within_limits(Fixture *fixture,
                                                       const void *unused G_GNUC_UNUSED)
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

static void a_target_of_unknown_reach_gets_a_short_turn(Fixture *fixture,
                                                        const void *unused G_GNUC_UNUSED)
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

static void workers_on_one_target_have_slots_and_share_its_rest(Fixture *fixture,
                                                                const void *unused G_GNUC_UNUSED)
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

static bool extend(Fixture *fixture, size_t worker, Job *job)
{
    return plan_extend_turn(fixture->state, &fixture->fleet, worker + 1, job);
}

static void turns_that_grow_stay_within_a_share_and_the_budget(Fixture *fixture,
                                                               const void *unused G_GNUC_UNUSED)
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

static void add_case(const char *name, void (*test)(Fixture *, const void *))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_case("/plan/preparing", every_target_is_prepared_and_checked_before_any_turn);
    add_case("/plan/some-fuzzing", a_spent_budget_ends_nothing_until_something_is_fuzzed);
    add_case("/plan/one-budget", overlapping_workers_spend_one_budget);
    add_case("/plan/turns", a_turn_is_a_fifth_of_a_share_within_limits);
    add_case("/plan/unknown-reach", a_target_of_unknown_reach_gets_a_short_turn);
    add_case("/plan/growing", turns_that_grow_stay_within_a_share_and_the_budget);
    add_case("/plan/slots", workers_on_one_target_have_slots_and_share_its_rest);
    return g_test_run();
}
