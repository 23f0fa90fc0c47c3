/* How a fleet hands out turns. No fuzzer runs: the test charges each turn itself. */
#include "fuzz/fleet/plan.h"
#include "base/files.h"
#include "base/scratch.h"
#include "fuzz/fleet/call.h"
#include "near.h"

#define WORKERS 2

static const Forecaster flat = {.size = 1};
static Harness harnesses[] = {{.name = "a"}, {.name = "b"}, {.name = "c"}};

typedef struct {
    Scratch *scratch;
    json_t *state;
    Fleet fleet;
    GPtrArray *list;
    StateFile *files[WORKERS];
    size_t numbers[WORKERS];
} Fixture;

static void set_up(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    fixture->scratch = scratch_new(NULL);
    fixture->state = state_file_read(fixture->scratch->path, NULL);
    for (size_t i = 0; i < WORKERS; i++) {
        fixture->files[i] = state_file_open(fixture->scratch->path, NULL);
        fixture->numbers[i] = state_file_register(fixture->files[i]);
    }

    fixture->list = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(harnesses); i++)
        g_ptr_array_add(fixture->list, &harnesses[i]);

    fixture->fleet =
        (Fleet){.harnesses = fixture->list, .budget_s = 150, .sharing = {.forecaster = &flat}};
    g_assert_true(call_join(fixture->state, &fixture->fleet, false));
}

static void tear_down(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    for (size_t i = 0; i < WORKERS; i++)
        state_file_free(fixture->files[i]);

    g_ptr_array_unref(fixture->list);
    json_decref(fixture->state);
    scratch_free(fixture->scratch);
}

static void set_text(Fixture *fixture, const char *name, const char *key, const char *text)
{
    json_object_set_new(call_target(fixture->state, name), key, json_string(text));
}

static void make_all_ready(Fixture *fixture)
{
    for (size_t i = 0; i < G_N_ELEMENTS(harnesses); i++)
        set_text(fixture, harnesses[i].name, "state", "ready");
}

static Job next_job(Fixture *fixture, size_t worker)
{
    return plan_next_job(fixture->state, &fixture->fleet, fixture->files[worker],
                         fixture->numbers[worker]);
}

static void charge(Fixture *fixture, const char *name, double cpu_s)
{
    call_add_to(call_target(fixture->state, name), "charged_s", cpu_s);
    call_add_to(call_target(fixture->state, name), "turns_s", cpu_s);
    call_add_sample(fixture->state, name, cpu_s, 0, 100);
}

static void every_target_is_prepared_before_any_turn(Fixture *fixture,
                                                     const void *unused G_GNUC_UNUSED)
{
    set_text(fixture, "a", "state", "ready");
    set_text(fixture, "c", "state", "failed");

    Job first = next_job(fixture, 0);
    g_assert_cmpint(first.kind, ==, JOB_PREPARE);
    g_assert_cmpstr(first.harness->name, ==, "b");
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_WAIT);

    state_file_unregister(fixture->files[0]);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_PREPARE);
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
            charge(fixture, job->harness->name, job->turn_s);
        *job = next_job(fixture, turn % WORKERS);
    }

    assert_near(call_spent_s(fixture->state), 1234);
}

static void a_turn_is_a_fifth_of_a_share_within_limits(Fixture *fixture,
                                                       const void *unused G_GNUC_UNUSED)
{
    make_all_ready(fixture);
    assert_near(next_job(fixture, 0).turn_s, 10);
    assert_near(next_job(fixture, 0).longest_s, 50);

    set_text(fixture, "c", "state", "blocked");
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
    set_text(fixture, "a", "reach", "no");
    set_text(fixture, "b", "reach", "unknown");

    Job relevant = next_job(fixture, 0);
    g_assert_cmpstr(relevant.harness->name, ==, "c");
    assert_near(relevant.turn_s, 30);

    Job unknown = next_job(fixture, 1);
    g_assert_cmpstr(unknown.harness->name, ==, "b");
    assert_near(unknown.turn_s, 0.25 * 150 / 3);
}

static void workers_on_one_target_have_slots_and_share_its_rest(Fixture *fixture,
                                                                const void *unused G_GNUC_UNUSED)
{
    make_all_ready(fixture);
    set_text(fixture, "b", "state", "failed");
    set_text(fixture, "c", "state", "failed");
    charge(fixture, "a", 100);

    g_assert_cmpuint(next_job(fixture, 0).slot, ==, 0);
    Job second = next_job(fixture, 1);
    g_assert_cmpuint(second.slot, ==, 1);
    assert_near(second.turn_s, 150 - 100 - 30);

    plan_note_stopping(fixture->state, fixture->numbers[0]);
    assert_near(next_job(fixture, 1).turn_s, 30);

    charge(fixture, "a", 49);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_NONE);
}

static bool extend(Fixture *fixture, size_t worker, Job *job)
{
    return plan_extend_turn(fixture->state, &fixture->fleet, fixture->numbers[worker], job);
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
        g_assert_cmpfloat(first.turn_s, <=, 50);
    assert_near(first.turn_s, 50);

    while (extend(fixture, 1, &second))
        g_assert_cmpfloat(second.turn_s, <=, 20);
    assert_near(second.turn_s, 150 - 80 - 50);
}

static void add_case(const char *name, void (*test)(Fixture *, const void *))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_case("/plan/preparing", every_target_is_prepared_before_any_turn);
    add_case("/plan/one-budget", overlapping_workers_spend_one_budget);
    add_case("/plan/turns", a_turn_is_a_fifth_of_a_share_within_limits);
    add_case("/plan/unknown-reach", a_target_of_unknown_reach_gets_a_short_turn);
    add_case("/plan/growing", turns_that_grow_stay_within_a_share_and_the_budget);
    add_case("/plan/slots", workers_on_one_target_have_slots_and_share_its_rest);
    return g_test_run();
}
