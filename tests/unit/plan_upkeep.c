/* The jobs of a fleet that come before, between and after its turns. */
#include "base/text.h"
#include "fuzz/fleet/health.h"
#include "fuzz/fleet/upkeep.h"
#include "planned_fleet.h"

static void every_target_is_prepared_and_checked_before_any_turn(Fixture *fixture, UNUSED)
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
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_TIDY);
}

static void a_corpus_is_tidied_by_one_worker_and_nobody_fuzzes_it_meanwhile(Fixture *fixture,
                                                                            UNUSED)
{
    make_all_ready(fixture);
    target(fixture, "a")->upkeep.is_tidied = false;
    target(fixture, "b")->figures.reach = CHANGE_MISSED;
    target(fixture, "c")->state = TARGET_FAILED;
    charge(fixture, "b", 10);

    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_TIDY);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_WAIT);

    target(fixture, "b")->figures.reach = CHANGE_REACHED;
    g_assert_cmpstr(next_job(fixture, 1).target->name, ==, "b");
}

static void pruning_comes_when_it_pays_and_fits(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "a", 150);
    CorpusFacts *facts = &kept_target(fixture->state, "a")->corpus;
    Upkeep *upkeep = &target(fixture, "a")->upkeep;
    *facts = (CorpusFacts){.pruned_inputs = 100, .unpruned_s = 150};
    upkeep->load_s = 2;

    upkeep->inputs = 119;
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_NONE);
    upkeep->inputs = 121;
    g_assert_true(next_job(fixture, 0).prunes);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_NONE);

    facts->unpruned_s = 10;
    target(fixture, "a")->age_before_s = 1000;
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_NONE);
    upkeep->inputs = 140;
    g_assert_true(next_job(fixture, 0).prunes);
    upkeep->load_s = 20;
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_NONE);
}

static void cut_inputs_run_to_their_end_while_others_fuzz(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    CorpusFacts *facts = &kept_target(fixture->state, "a")->corpus;
    target(fixture, "b")->state = TARGET_FAILED;
    target(fixture, "c")->state = TARGET_FAILED;
    charge(fixture, "a", 50);
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_TURN);

    target(fixture, "a")->upkeep.cut_inputs = 2;
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_FINISH);
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_TURN);

    fixture->state->call.finishing_s = 0;
    upkeep_note_time(facts, JOB_FINISH, 25);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_TURN);
    upkeep_note_time(facts, JOB_TURN, 300);
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_FINISH);

    /* One hang is all that a short call can afford, on whichever target. */
    *facts = (CorpusFacts){0};
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_TURN);
    fixture->state->call.finishing_s = 0;

    /* With the budget spent, one still gets what the call may spend beyond it. */
    plan_note_stopping(fixture->state, 1);
    charge(fixture, "a", 100);
    assert_near(next_job(fixture, 1).turn_s, 20);
}

static void inputs_that_have_run_before_share_half_of_the_budget(Fixture *fixture, UNUSED)
{
    health_note_prepared(target(fixture, "a"), 10, 3);
    health_note_shard(target(fixture, "a"), 0);
    health_note_prepared(target(fixture, "b"), 1, WORKERS);
    health_note_prepared(target(fixture, "c"), 10, WORKERS);
    assert_near(next_job(fixture, 0).turn_s, 0);

    target(fixture, "a")->has_known_build = target(fixture, "b")->has_known_build = true;
    target(fixture, "a")->upkeep_s = 15;
    assert_near(next_job(fixture, 0).turn_s, (75 - 15) / 3.0);
    fixture->fleet.budget_s = 4;
    assert_near(next_job(fixture, 0).turn_s, 0.2);
}

static void the_focus_is_followed_before_any_turn(Fixture *fixture, UNUSED)
{
    static const Focus focus;
    make_all_ready(fixture);
    fixture->fleet.focus = &focus;
    target(fixture, "a")->is_followed = true;
    target(fixture, "c")->state = TARGET_FAILED;

    Job job = next_job(fixture, 0);
    g_assert_cmpint(job.kind, ==, JOB_FOLLOW);
    g_assert_cmpstr(job.target->name, ==, "b");
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_WAIT);
    target(fixture, "b")->is_followed = true;
    g_assert_cmpint(next_job(fixture, 1).kind, ==, JOB_TURN);
}

static double longest_turn_s(Fixture *fixture)
{
    Job job = {.kind = JOB_TURN, .target = &targets[1], .turn_s = 1, .longest_s = INFINITY};
    plan_assign(fixture->state, 1, &job);
    while (extend(fixture, 0, &job))
        g_assert_cmpfloat(job.turn_s, <, fixture->fleet.budget_s);
    return job.turn_s;
}

static void time_is_kept_back_for_pruning(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "a", 100);
    target(fixture, "a")->age_before_s = 1000;
    target(fixture, "a")->upkeep.inputs = 140;
    assert_near(longest_turn_s(fixture), 50 - 0.2);

    target(fixture, "a")->upkeep.load_s = 20;
    assert_near(longest_turn_s(fixture), 50 - 0.05 * 150);
    plan_assign(fixture->state, 2, &(Job){.kind = JOB_TIDY, .target = &targets[0], .turn_s = 1});
    assert_near(longest_turn_s(fixture), 50 - 1);
}

static Bug *add_bug(Fixture *fixture, const char *key, const char *name, Severity severity)
{
    static const Build build = {.setup = "", .options = "", .traits = ""};
    g_autoptr(Testcase) crash = testcase_new();
    text_set(&crash->key, key);
    text_set(&crash->target, name);
    crash->severity = severity;
    crash->repeat = REPEAT_YES;

    life_note_crash(fixture->state->store, crash, &build, false);
    return bug_store_find_key(fixture->state->store, key);
}

static void time_is_kept_back_for_shrinking(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "a", 100);
    add_bug(fixture, "1", "a", SEVERITY_LOW);
    add_bug(fixture, "2", "a", SEVERITY_LOW);
    fixture->state->call.shrinking_s = 2;
    assert_near(longest_turn_s(fixture), 50 - (0.05 * 150 - 2));

    fixture->fleet.budget_s = 1000;
    assert_near(longest_turn_s(fixture), 900 - 2 * 20);
}

static void new_bugs_are_shrunk_first_and_among_them_the_worst(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    charge(fixture, "a", 150);
    target(fixture, "b")->state = TARGET_BLOCKED;
    target(fixture, "c")->state = TARGET_FAILED;
    add_bug(fixture, "cannot run", "c", SEVERITY_HIGH);
    add_bug(fixture, "old", "a", SEVERITY_HIGH)->is_unreported = false;
    add_bug(fixture, "mild", "a", SEVERITY_LOW);
    add_bug(fixture, "worst", "b", SEVERITY_HIGH);

    for (size_t bug = 3; bug > 0; bug--) {
        Job job = next_job(fixture, 0);
        g_assert_cmpint(job.kind, ==, JOB_SHRINK);
        g_assert_cmpuint(job.bug, ==, bug);
        assert_near(job.turn_s, 0.05 * 150 / 3);
    }

    add_bug(fixture, "too late", "a", SEVERITY_HIGH);
    g_assert_cmpint(next_job(fixture, 0).kind, ==, JOB_NONE);
}

static void a_small_budget_still_shrinks(Fixture *fixture, UNUSED)
{
    make_all_ready(fixture);
    fixture->fleet.budget_s = 10;
    charge(fixture, "a", 10);
    add_bug(fixture, "1", "a", SEVERITY_LOW);
    assert_near(next_job(fixture, 0).turn_s, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_case("/plan/preparing", every_target_is_prepared_and_checked_before_any_turn);
    add_case("/plan/tidying", a_corpus_is_tidied_by_one_worker_and_nobody_fuzzes_it_meanwhile);
    add_case("/plan/pruning", pruning_comes_when_it_pays_and_fits);
    add_case("/plan/finishing", cut_inputs_run_to_their_end_while_others_fuzz);
    add_case("/plan/rechecking", inputs_that_have_run_before_share_half_of_the_budget);
    add_case("/plan/following", the_focus_is_followed_before_any_turn);
    add_case("/plan/time-for-pruning", time_is_kept_back_for_pruning);
    add_case("/plan/time-for-shrinking", time_is_kept_back_for_shrinking);
    add_case("/plan/shrinking", new_bugs_are_shrunk_first_and_among_them_the_worst);
    add_case("/plan/least-shrinking", a_small_budget_still_shrinks);
    return g_test_run();
}
