/* Which bug a crash joins, which id that bug gets, and which inputs it keeps. */
#include "crash/bug_store.h"
#include "base/text.h"

static Testcase *crash_of(const char *key, const char *name)
{
    Testcase *crash = testcase_new();
    text_set(&crash->key, key);
    text_set(&crash->name, name);
    return crash;
}

static Bug *add(BugStore *store, const char *key, const char *name, const char *earlier_id)
{
    g_autoptr(Testcase) crash = crash_of(key, name);
    return bug_store_add(store, crash, earlier_id);
}

static Testcase *testcase_at(const Bug *bug, guint index)
{
    return bug->testcases->pdata[index];
}

static void a_bug_is_named_after_its_crash_unless_that_name_is_taken(void)
{
    g_autoptr(BugStore) store = bug_store_new();
    Bug *named = add(store, "k1", "name", "");
    Bug *namesake = add(store, "k2", "name", "");

    g_assert_cmpstr(named->id, ==, "name");
    g_assert_cmpstr(namesake->id, !=, "name");
    g_assert_cmpuint(named->other_ids->len + namesake->other_ids->len, ==, 0);
    g_assert_true(bug_store_find_id(store, "name") == named);
    g_assert_cmpstr(add(store, "k3", "", "")->id, ==, "k3");
}

static void an_earlier_id_stays_and_the_new_name_finds_the_bug_too(void)
{
    g_autoptr(BugStore) store = bug_store_new();
    Bug *bug = add(store, "k1", "name", "old");
    add(store, "k1", "name", "old");

    g_assert_cmpstr(bug->id, ==, "old");
    g_assert_cmpuint(bug->other_ids->len, ==, 1);
    g_assert_true(bug_store_find_id(store, "name") == bug);

    /* A bug that really has that name takes it over. */
    Bug *other = add(store, "k2", "name", "");
    bug_store_index(store);
    g_assert_true(bug_store_find_id(store, "name") == other);
    g_assert_cmpuint(bug->other_ids->len, ==, 0);
}

static void an_id_finds_all_parts_of_a_bug_that_has_split(void)
{
    static const struct {
        const char *start;
        guint bugs;
    } cases[] = {{"old", 2}, {"ol", 2}, {"part", 1}, {"fir", 1}, {"else", 1}, {"x", 0}, {"", 0}};
    g_autoptr(BugStore) store = bug_store_new();
    add(store, "k1", "first", "old");
    Bug *part = add(store, "k2", "part", "old");
    add(store, "k3", "elsewhere", "");
    bug_store_add_id(store, add(store, "k3", "elsewhere", ""), "elsewhere too");

    g_assert_cmpstr(part->id, ==, "part");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) bugs = bug_store_match(store, cases[i].start);
        g_assert_cmpuint(bugs->len, ==, cases[i].bugs);
    }
}

static void a_bug_keeps_the_most_useful_input_of_each_target_and_variant(void)
{
    g_autoptr(BugStore) store = bug_store_new();
    g_autoptr(Testcase) crash = crash_of("k", "name");
    Bug *bug = bug_store_add(store, crash, "");

    text_set(&crash->input, "as useful");
    crash->crashes = 2;
    bug_store_add(store, crash, "");
    g_assert_cmpstr(testcase_at(bug, 0)->input, ==, "");

    text_set(&crash->input, "has a command");
    text_set(&crash->command, "./fuzzer input");
    bug_store_add(store, crash, "");
    g_assert_cmpstr(testcase_at(bug, 0)->input, ==, "has a command");

    text_set(&crash->variant, "other callers");
    crash->repeat = REPEAT_YES;
    bug_store_add(store, crash, "");
    text_set(&crash->target, "other");
    bug_store_add(store, crash, "");

    g_assert_cmpuint(bug->testcases->len, ==, 3);
    g_assert_cmpuint(bug_crashes(bug), ==, 9);
    g_assert_true(bug_example(bug) == testcase_at(bug, 1));
    g_assert_null(bug_minimized(bug));
    testcase_at(bug, 2)->is_minimized = true;
    g_assert_true(bug_minimized(bug) == testcase_at(bug, 2));
}

static void a_key_belongs_to_the_bug_that_still_crashes_there(void)
{
    g_autoptr(BugStore) store = bug_store_new();
    Bug *fixed = add(store, "line", "fixed", "");
    Bug *moved = add(store, "other line", "moved", "");
    testcase_at(fixed, 0)->is_clean = true;

    bug_store_index(store);
    g_assert_true(bug_store_find_key(store, "line") == fixed);
    text_set(&testcase_at(moved, 0)->key, "line");
    bug_store_index(store);
    g_assert_true(bug_store_find_key(store, "line") == moved);
    g_assert_null(bug_store_find_key(store, "other line"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bug-store/name", a_bug_is_named_after_its_crash_unless_that_name_is_taken);
    g_test_add_func("/bug-store/earlier-id",
                    an_earlier_id_stays_and_the_new_name_finds_the_bug_too);
    g_test_add_func("/bug-store/split", an_id_finds_all_parts_of_a_bug_that_has_split);
    g_test_add_func("/bug-store/inputs",
                    a_bug_keeps_the_most_useful_input_of_each_target_and_variant);
    g_test_add_func("/bug-store/keys", a_key_belongs_to_the_bug_that_still_crashes_there);
    return g_test_run();
}
