/* The verdict, over random histories of builds, fixes, reverts, kills and
 * targets that do not start. The world here is simulated, and keeps its own account of the truth.
 */
#include "fuzz/bugs/verdict.h"
#include "base/text.h"
#include "fuzz/bugs/life_cycle.h"

#define HISTORIES 400
#define CALLS 25
#define TARGETS 2
#define FAULTS 4
/* This one crashes every other time that it is run. */
#define FLAKY_FAULT 3

typedef struct {
    Build build;
    bool has_asan, starts, is_present;
    bool has_fault[FAULTS];
    bool is_stored[FAULTS]; /* an input that shows the fault is in its corpus, or is a testcase */
    size_t flaky_runs;
} Target;

typedef struct {
    GRand *random;
    BugStore *store;

    Target targets[TARGETS];
    bool was_reported, has_diff, is_killed;

    bool is_named[FAULTS];           /* by a report, since the last that called it fixed */
    bool ran_clean[TARGETS][FAULTS]; /* since it last crashed, on a build that could show it */
    size_t passes, fixes, returns;
} World;

static const char *const target_names[TARGETS] = {"a", "b"};
static const char *const fault_keys[FAULTS] = {"0", "1", "2", "3"};

static bool happens(World *world, double chance)
{
    return g_rand_double(world->random) < chance;
}

static size_t fault_of(const Bug *bug)
{
    return (size_t)(*bug->id - '0');
}

static Testcase *crash_of(size_t target, size_t fault)
{
    Testcase *crash = testcase_new();
    text_set(&crash->target, target_names[target]);
    text_set(&crash->key, fault_keys[fault]);
    text_set(&crash->digest, fault_keys[fault]);
    text_set(&crash->needs, "asan");
    crash->repeat = REPEAT_YES;
    return crash;
}

/* Runs the fault's input once. */
static bool crashes(World *world, size_t index, size_t fault)
{
    Target *target = &world->targets[index];
    bool shows = target->has_asan && target->has_fault[fault];

    if (target->has_asan)
        world->ran_clean[index][fault] = !shows;
    return shows && (fault != FLAKY_FAULT || target->flaky_runs++ % 2 == 0);
}

static void rebuild(World *world, Target *target)
{
    target->build.number++;
    target->has_asan = !happens(world, 0.15);
    target->build.traits = target->has_asan ? "libfuzzer asan" : "libfuzzer";
    target->starts = !happens(world, 0.15);

    for (size_t fault = 0; fault < FAULTS; fault++)
        if (happens(world, 0.3))
            target->has_fault[fault] = !target->has_fault[fault];
}

static void retest(World *world, size_t index, Bug *bug, Testcase *testcase)
{
    const Build *build = &world->targets[index].build;
    g_autoptr(Testcase) crash = crash_of(index, fault_of(bug));
    Retest runs = {.crash = crash};

    while (life_wants_run(testcase, build, &runs)) {
        if (crashes(world, index, fault_of(bug)))
            runs.crashed++;
        else
            runs.clean++;
    }
    life_note_retest(world->store, bug, testcase, build, &runs, world->has_diff);
}

static void retest_target(World *world, size_t index, bool takes_all)
{
    for (guint i = 0; i < world->store->bugs->len; i++) {
        Bug *bug = world->store->bugs->pdata[i];

        for (guint j = 0; j < bug->testcases->len; j++) {
            Testcase *testcase = bug->testcases->pdata[j];
            if (g_str_equal(testcase->target, target_names[index]) &&
                (takes_all || !testcase->is_measured))
                retest(world, index, bug, testcase);
        }
    }
}

/* Runs the stored inputs, or with `is_fuzzing` some that the fuzzer makes up. */
static void run_inputs(World *world, size_t index, bool is_fuzzing)
{
    Target *target = &world->targets[index];

    for (size_t fault = 0; fault < FAULTS; fault++) {
        if (!(is_fuzzing ? happens(world, 0.3) : target->is_stored[fault]))
            continue;

        target->is_stored[fault] = true;
        g_autoptr(Testcase) crash = crash_of(index, fault);
        if (crashes(world, index, fault))
            life_note_crash(world->store, crash, &target->build, world->has_diff);
    }
    retest_target(world, index, false);
}

static bool is_killed(World *world)
{
    if (happens(world, 0.04))
        world->is_killed = true;
    return world->is_killed;
}

static Evidence do_work(World *world)
{
    Evidence evidence = {0};

    for (size_t i = 0; i < TARGETS; i++) {
        const Target *target = &world->targets[i];
        if (!target->is_present)
            continue;

        if (!target->starts) {
            evidence.failed_targets++;
        } else if (happens(world, 0.05)) {
            evidence.unchecked_targets++;
        } else {
            if (!is_killed(world))
                retest_target(world, i, true);
            if (!is_killed(world))
                run_inputs(world, i, false);
            if (!is_killed(world) && happens(world, 0.8)) {
                run_inputs(world, i, true);
                evidence.fuzzed_targets++;
            }
        }
    }
    return evidence;
}

static void check_fixes_were_run(const World *world)
{
    for (guint i = 0; i < world->store->bugs->len; i++) {
        const Bug *bug = world->store->bugs->pdata[i];
        if (!bug->is_fixed)
            continue;

        g_assert_cmpuint(fault_of(bug), !=, FLAKY_FAULT);
        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            g_assert_true(world->ran_clean[*testcase->target - 'a'][fault_of(bug)]);
        }
    }
}

static void check_nothing_is_unnamed(const World *world)
{
    for (size_t i = 0; i < TARGETS; i++) {
        const Target *target = &world->targets[i];
        g_assert_true(!target->is_present || target->starts);

        for (size_t fault = 0; fault < FLAKY_FAULT; fault++)
            if (target->is_present && target->has_asan && target->has_fault[fault] &&
                target->is_stored[fault])
                g_assert_true(world->is_named[fault]);
    }
}

static void write_report(World *world)
{
    for (guint i = 0; i < world->store->bugs->len; i++) {
        const Bug *bug = world->store->bugs->pdata[i];
        world->is_named[fault_of(bug)] = !bug->is_fixed;
        world->fixes += bug->is_fixed && !bug->is_fix_reported;
        world->returns += bug->has_returned && bug->is_unreported;
    }
    world->was_reported = true;
}

static void make_call(World *world)
{
    life_begin_call(world->store, world->was_reported, world->has_diff);
    world->was_reported = false;
    world->is_killed = false;
    world->has_diff = happens(world, 0.4);

    Evidence evidence = do_work(world);
    check_fixes_were_run(world);
    if (is_killed(world))
        return;

    Found found = {0};
    for (guint i = 0; i < world->store->bugs->len; i++)
        found.new_bugs += life_is_new(world->store->bugs->pdata[i], false);

    if (verdict_status(found, verdict_lack(evidence), FAIL_ON_NEW) == 0) {
        check_nothing_is_unnamed(world);
        g_assert_cmpuint(evidence.fuzzed_targets, >, 0);
        world->passes++;
    }
    write_report(world);
}

static void live_history(World *world)
{
    for (size_t i = 0; i < TARGETS; i++) {
        world->targets[i] = (Target){.build = {.setup = "", .options = ""}};
        rebuild(world, &world->targets[i]);
    }

    for (size_t call = 0; call < CALLS; call++) {
        for (size_t i = 0; i < TARGETS; i++) {
            world->targets[i].is_present = !happens(world, 0.1);
            if (happens(world, 0.6))
                rebuild(world, &world->targets[i]);
        }
        make_call(world);
    }
}

static void no_call_passes_an_unnamed_bug(void)
{
    size_t passes = 0, fixes = 0, returns = 0;

    for (guint32 seed = 0; seed < HISTORIES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(BugStore) store = bug_store_new();

        World world = {.random = random, .store = store};

        live_history(&world);
        passes += world.passes;
        fixes += world.fixes;
        returns += world.returns;
    }

    /* A verdict that never passes, or a bug that is never fixed, would keep every rule above. */
    g_assert_cmpuint(passes, >, HISTORIES);
    g_assert_cmpuint(fixes, >, HISTORIES);
    g_assert_cmpuint(returns, >, HISTORIES);
}

static void a_find_goes_before_a_lack(void)
{
    Evidence evidence = {.fuzzed_targets = 1, .pending_crashes = 1};
    Found found = {.timeouts = 1};

    g_assert_cmpint(verdict_status(found, verdict_lack(evidence), FAIL_ON_TIMEOUT), ==, 3);
    g_assert_cmpint(verdict_status(found, verdict_lack(evidence), FAIL_ON_OOM | FAIL_ON_CRASH), ==,
                    1);
    g_assert_cmpint(verdict_lack((Evidence){.fuzzed_targets = 1, .has_lost_worker = true}), ==,
                    LACK_WORKER);
    g_assert_cmpint(verdict_status(found, verdict_lack((Evidence){.fuzzed_targets = 1}), 0), ==, 0);
}

static void each_word_of_fail_on_has_its_own_cause(void)
{
    static const Found causes[] = {
        {.crashes = 1}, {.new_bugs = 1}, {.timeouts = 1}, {.ooms = 1}, {.unreached_lines = 1}};

    for (unsigned i = 0; i < G_N_ELEMENTS(causes); i++)
        g_assert_cmpuint(verdict_failures(causes[i], ~0U), ==, 1U << i);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/verdict/histories", no_call_passes_an_unnamed_bug);
    g_test_add_func("/verdict/order", a_find_goes_before_a_lack);
    g_test_add_func("/verdict/causes", each_word_of_fail_on_has_its_own_cause);
    return g_test_run();
}
