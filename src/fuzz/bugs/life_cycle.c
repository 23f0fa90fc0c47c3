#include "fuzz/bugs/life_cycle.h"

#include "base/text.h"
#include "crash/likeness.h"

#include <string.h>

/* A testcase is reliable after so many crashes in a row, and clean after so many clean runs. One
 * that crashes every other time passes both tests once in 4,000 builds. */
#define RELIABLE_CRASHES 4
#define CONVINCING_CLEAN_RUNS 8

void build_clear(Build *build)
{
    g_free(build->code);
    g_free(build->setup);
    g_free(build->options);
    g_free(build->traits);
}

void life_begin_call(BugStore *store, bool was_reported, bool had_diff)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i];

        if (was_reported) {
            bug->is_unreported = false;
            bug->is_fix_reported = bug->is_fixed;
            if (bug->is_seen && !had_diff)
                bug->is_of_diff = false;
            if (!bug->is_of_diff)
                bug->has_returned = false;
        }

        bug->is_seen = false;
        bug->was_fixed = bug->is_fixed;
        bug->on_base = ON_BASE_UNKNOWN;
        bug->has_borrowed_id = false;
        bug->is_shrinking_tried = false;
        for (guint j = 0; j < bug->testcases->len; j++)
            ((Testcase *)bug->testcases->pdata[j])->is_tried_on_base = false;
    }
}

static bool all_are_clean(const Bug *bug)
{
    for (guint i = 0; i < bug->testcases->len; i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        if (!testcase->is_clean)
            return false;
    }
    return true;
}

static bool any_is_reliable(const Bug *bug)
{
    for (guint i = 0; i < bug->testcases->len; i++)
        if (testcase_is_reliable(bug->testcases->pdata[i]))
            return true;
    return false;
}

static void mark_as_new(Bug *bug, bool is_of_diff)
{
    bug->is_unreported = true;
    bug->is_of_diff = is_of_diff;
}

/* A bug that this very call took for fixed has never been away. */
static void note_seen(Bug *bug, bool is_of_diff)
{
    if (bug->was_fixed) {
        mark_as_new(bug, is_of_diff);
        bug->has_returned = true;
    }

    bug->is_seen = true;
    bug->is_fixed = false;
    bug->was_fixed = false;
    bug->is_fix_reported = false;
}

/* The build has shown the crash, so a trait that it seems to lack cannot be needed. */
static void note_build(Testcase *testcase, const Testcase *crash, const Build *build)
{
    g_auto(GStrv) traits = g_strsplit(build->traits, " ", -1);
    g_autoptr(GString) needs = g_string_new(traits[0]);

    if (*crash->needs && (!traits[0] || text_is_one_of(crash->needs, build->traits)))
        g_string_append_printf(needs, "%s%s", needs->len ? " " : "", crash->needs);

    text_set(&testcase->needs, needs->str);
    text_set(&testcase->setup, build->setup);
    text_set(&testcase->options, build->options);
    testcase->build = build->number;
    testcase->is_clean = false;
}

/* The one that stands for this very input, or else one of its variant that still crashes. */
static Testcase *find_testcase(const Bug *bug, const Testcase *crash)
{
    Testcase *found = NULL;

    for (guint i = 0; i < bug->testcases->len; i++) {
        Testcase *testcase = bug->testcases->pdata[i];
        if (!g_str_equal(testcase->target, crash->target))
            continue;

        if (g_str_equal(testcase->digest, crash->digest))
            return testcase;
        if (!testcase->is_clean && !testcase->is_minimized &&
            g_str_equal(testcase->variant, crash->variant))
            found = testcase;
    }
    return found;
}

static Testcase *add_testcase(BugStore *store, const Testcase *crash, const Build *build,
                              bool is_of_diff)
{
    Bug *bug = bug_store_open(store, crash, "");
    if (!bug->testcases->len)
        mark_as_new(bug, is_of_diff);

    Testcase *testcase = testcase_copy(crash);
    note_build(testcase, crash, build);
    g_ptr_array_add(bug->testcases, testcase);
    return testcase;
}

/* Returns whether the crash's input has taken the place of the testcase's. */
static bool update_testcase(Testcase *testcase, const Testcase *crash, const Build *build)
{
    bool is_same_input = g_str_equal(testcase->digest, crash->digest);
    bool is_better =
        !is_same_input && testcase_is_reliable(crash) && !testcase_is_reliable(testcase);

    if (is_better)
        testcase_assign(testcase, crash);
    if (is_same_input && !testcase->is_measured)
        testcase->repeat = crash->repeat;
    if (is_same_input && testcase->is_clean && build->number > testcase->build)
        testcase->is_flaky = true;

    if (is_better || is_same_input)
        note_build(testcase, crash, build);
    return is_better;
}

/* So that it takes in no crash of another statement, which now has its line. */
static void retire_key(Testcase *testcase)
{
    g_autofree char *key = testcase->key;
    testcase->key = text_digest(key, strlen(key));
}

static void retire_keys_of_others(BugStore *store, const Testcase *crash, const Build *build)
{
    const Bug *bug = bug_store_find_key(store, crash->key);
    bool has_changed = false;

    for (guint i = 0; bug && i < bug->testcases->len; i++) {
        Testcase *testcase = bug->testcases->pdata[i];
        bool is_present =
            g_str_equal(testcase->target, crash->target) && testcase->build == build->number;
        if (!is_present && g_str_equal(testcase->key, crash->key) &&
            !statements_are_alike(testcase->statement, crash->statement)) {
            retire_key(testcase);
            has_changed = true;
        }
    }
    if (has_changed)
        bug_store_index(store);
}

/* A testcase that has not crashed since its function moved still has the key of its old line. */
static const Bug *find_bug(BugStore *store, const Testcase *crash)
{
    Bug *bug = bug_store_find_key(store, crash->key);
    Bug *namesake = bug ? NULL : bug_store_find_id(store, crash->name);

    for (guint i = 0; namesake && i < namesake->testcases->len; i++) {
        Testcase *testcase = namesake->testcases->pdata[i];
        if (g_str_equal(testcase->name, crash->name) &&
            g_str_equal(testcase->statement, crash->statement)) {
            text_set(&testcase->key, crash->key);
            bug = namesake;
        }
    }

    if (bug && bug == namesake)
        bug_store_index(store);
    return bug;
}

Testcase *life_note_crash(BugStore *store, const Testcase *crash, const Build *build,
                          bool is_of_diff)
{
    retire_keys_of_others(store, crash, build);
    const Bug *bug = find_bug(store, crash);
    Testcase *testcase = bug ? find_testcase(bug, crash) : NULL;

    if (!testcase)
        testcase = add_testcase(store, crash, build, is_of_diff);
    else if (!update_testcase(testcase, crash, build))
        testcase = NULL;

    note_seen(bug_store_find_key(store, crash->key), is_of_diff);
    return testcase;
}

Testcase *life_note_past_crash(BugStore *store, const Testcase *crash, const Build *build,
                               bool is_of_diff)
{
    const Bug *bug = bug_store_find_key(store, crash->key);
    if (bug ? bug->is_fixed || find_testcase(bug, crash)
            : bug_store_find_id(store, crash->name) != NULL)
        return NULL;
    return add_testcase(store, crash, build, is_of_diff);
}

Testcase *life_note_minimized(Bug *bug, const Testcase *crash, const Build *build)
{
    Testcase *testcase = bug_minimized(bug);
    if (!testcase) {
        testcase = testcase_new();
        g_ptr_array_add(bug->testcases, testcase);
    }

    testcase_assign(testcase, crash);
    testcase->is_minimized = true;
    testcase->repeat = REPEAT_YES;
    testcase->crashes = 0;
    note_build(testcase, crash, build);
    return testcase;
}

const Testcase *life_shrinking_start(const Bug *bug, bool (*can_run)(const char *, const void *),
                                     const void *data)
{
    const Testcase *smallest = NULL;

    for (guint i = 0;
         bug->is_seen && !bug->is_shrinking_tried && !bug->is_ignored && i < bug->testcases->len;
         i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        if (testcase->is_clean || !testcase_is_reliable(testcase))
            continue;

        if (testcase->is_minimized && bug->is_shrunk)
            return NULL;
        if (testcase->is_minimized && testcase->build < bug_example(bug)->build)
            continue;
        if (can_run(testcase->target, data) && (!smallest || testcase->bytes < smallest->bytes))
            smallest = testcase;
    }
    return smallest;
}

/* Of bugs that merge, one that has been reported is enough for all. */
void life_inherit(Bug *bug, const Bug *old, Testcase *testcase)
{
    bool is_first = !bug->testcases->len;
    if (is_first || (bug->is_fixed && !old->is_fixed) ||
        (!old->is_fixed && !old->is_unreported && !old->is_of_diff)) {
        bug->is_unreported = old->is_unreported;
        bug->is_of_diff = old->is_of_diff;
        bug->has_returned = old->has_returned;
    }
    if (is_first || !old->is_fixed) {
        bug->is_fixed = old->is_fixed;
        bug->was_fixed = old->was_fixed;
        bug->is_fix_reported = old->is_fix_reported;
    }
    if (is_first) {
        text_set(&bug->first_seen, old->first_seen);
        text_set(&bug->commit, old->commit);
        text_set(&bug->earned_by, old->earned_by);
        bug->earned_s = old->earned_s;
    }

    if (is_first || bug_minimized(bug))
        testcase->is_minimized = false;
    g_ptr_array_add(bug->testcases, testcase);
}

/* Is it another build than that of the last crash, and one that could show the crash? */
static bool can_clear(const Build *build, const Testcase *testcase)
{
    g_auto(GStrv) needs = g_strsplit(testcase->needs, " ", -1);

    for (char **need = needs; *need; need++)
        if (!text_is_one_of(*need, build->traits))
            return false;
    return build->number > testcase->build;
}

bool life_wants_run(const Testcase *testcase, const Build *build, const Retest *retest)
{
    if (retest->inconclusive || (retest->crashed && retest->clean))
        return false;

    if (retest->crashed)
        return !testcase->is_measured && retest->crashed < RELIABLE_CRASHES;
    if (retest->clean)
        return can_clear(build, testcase) && !testcase->is_clean &&
               retest->clean < CONVINCING_CLEAN_RUNS;
    return true;
}

static void note_retest_crash(BugStore *store, Bug *bug, Testcase *testcase, const Build *build,
                              const Retest *retest)
{
    testcase_relocate(testcase, retest->crash);
    note_build(testcase, retest->crash, build);
    testcase->repeat = REPEAT_YES;
    if (retest->clean)
        testcase->is_flaky = true;

    bug_store_add_name(store, bug, testcase);
}

void life_note_retest(BugStore *store, Bug *bug, Testcase *testcase, const Build *build,
                      const Retest *retest, bool is_of_diff)
{
    bool is_as_it_crashed =
        build->number == testcase->build && g_str_equal(build->setup, testcase->setup);

    if (retest->crashed) {
        note_retest_crash(store, bug, testcase, build, retest);
        note_seen(bug, is_of_diff);
    } else if (retest->clean && is_as_it_crashed) {
        testcase->is_flaky = true;
    } else if (retest->clean >= CONVINCING_CLEAN_RUNS && can_clear(build, testcase)) {
        testcase->is_clean = true;
        bug->is_fixed = all_are_clean(bug) && any_is_reliable(bug);
    }

    if (!retest->crashed && retest->has_left_its_line)
        retire_key(testcase);
    if (!retest->crashed && testcase->is_minimized)
        bug->is_shrunk = false;

    testcase->is_measured = true;
    bug_store_index(store);
}

bool life_is_excused(const Bug *bug)
{
    return bug->is_ignored || bug->on_base == ON_BASE_YES;
}

bool life_is_new(const Bug *bug, bool is_known)
{
    if (bug->is_fixed || life_is_excused(bug))
        return false;
    if (bug->on_base == ON_BASE_PARTLY)
        return true;
    if (is_known && !bug->has_returned)
        return false;
    return bug->is_unreported || (bug->is_of_diff && bug->is_seen);
}

BugState life_state(const Bug *bug)
{
    if (bug->is_fixed)
        return BUG_FIXED;
    if (bug->is_ignored)
        return BUG_IGNORED;
    return any_is_reliable(bug) ? BUG_OPEN : BUG_UNSURE;
}
