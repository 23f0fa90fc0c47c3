/* The steps of a bug's life, one at a time. */
#include "fuzz/bugs/life_cycle.h"
#include "base/text.h"

#define UNUSED const void *unused G_GNUC_UNUSED
#define ADD_STORY(test, is_of_diff)                                                                \
    g_test_add("/life-cycle/" #test, Story, is_of_diff, set_up, test, tear_down)

/* One bug of one target, found on build 1. */
typedef struct {
    BugStore *store;
    bool is_known;
    Bug *bug;
    Testcase *testcase;
    Testcase *crash;
    Build build;
} Story;

static Testcase *first_crash(void)
{
    Testcase *crash = testcase_new();
    text_set(&crash->target, "a");
    text_set(&crash->key, "line 3");
    text_set(&crash->name, "name");
    text_set(&crash->digest, "input");
    text_set(&crash->statement, "x=p[5];");
    text_set(&crash->needs, "asan");
    crash->repeat = REPEAT_YES;
    crash->bytes = 100;
    return crash;
}

static void set_up(Story *story, const void *is_of_diff)
{
    *story =
        (Story){.store = bug_store_new(),
                .crash = first_crash(),
                .build = {.number = 1, .setup = "", .options = "", .traits = "libfuzzer asan"}};
    life_note_crash(story->store, story->crash, &story->build, is_of_diff != NULL);
    story->bug = story->store->bugs->pdata[0];
    story->testcase = story->bug->testcases->pdata[0];
}

static void tear_down(Story *story, UNUSED)
{
    bug_store_free(story->store);
    testcase_free(story->crash);
}

static void note_runs(Story *story, size_t crashed, size_t clean, bool is_of_diff)
{
    Retest runs = {.crashed = crashed,
                   .clean = clean,
                   .inconclusive = !crashed && !clean,
                   .crash = story->crash};
    life_note_retest(story->store, story->bug, story->testcase, &story->build, &runs, is_of_diff);
}

static void a_bug_of_a_change_is_new_until_a_night_reports_it(Story *story, UNUSED)
{
    for (size_t call = 0; call < 3; call++) {
        life_begin_call(story->store, true, true);
        g_assert_false(life_is_new(story->bug, story->is_known));
        note_runs(story, 1, 0, call < 2);
        g_assert_true(life_is_new(story->bug, story->is_known));
    }

    life_begin_call(story->store, true, false);
    note_runs(story, 1, 0, true);
    g_assert_false(life_is_new(story->bug, story->is_known));
}

static void only_a_clean_run_on_a_like_build_fixes(Story *story, UNUSED)
{
    story->build.setup = "other options";
    note_runs(story, 0, 8, false);
    story->build.number = 2;
    note_runs(story, 0, 0, false);
    story->build.traits = "aflpp asan";
    note_runs(story, 0, 8, false);
    story->build.traits = "libfuzzer msan";
    note_runs(story, 0, 8, false);
    g_assert_cmpint(life_state(story->bug), ==, BUG_OPEN);

    story->build.traits = "libfuzzer asan ubsan";
    note_runs(story, 0, 8, false);
    g_assert_cmpint(life_state(story->bug), ==, BUG_FIXED);
}

static void a_bug_that_returns_is_new_though_known(Story *story, UNUSED)
{
    story->is_known = true;
    g_assert_false(life_is_new(story->bug, story->is_known));

    story->build.number = 2;
    note_runs(story, 0, 8, false);
    life_begin_call(story->store, true, false);
    story->build.number = 3;
    note_runs(story, 1, 0, false);
    g_assert_true(life_is_new(story->bug, story->is_known));
}

static void a_fix_that_stops_one_input_is_none(Story *story, UNUSED)
{
    life_begin_call(story->store, true, false);
    story->build.number = 2;
    note_runs(story, 0, 8, false);
    text_set(&story->crash->digest, "another input");
    life_note_crash(story->store, story->crash, &story->build, false);

    g_assert_cmpint(life_state(story->bug), ==, BUG_OPEN);
    g_assert_false(life_is_new(story->bug, story->is_known));
    g_assert_cmpuint(story->bug->testcases->len, ==, 2);
}

static Testcase *note_crash(Story *story)
{
    return life_note_crash(story->store, story->crash, &story->build, false);
}

static void fix(Story *story)
{
    story->build.number++;
    note_runs(story, 0, 8, false);
    g_assert_true(story->bug->is_fixed);
}

static void a_fix_and_a_return_are_each_reported_once(Story *story, UNUSED)
{
    Bug *bug = story->bug;
    fix(story);
    life_begin_call(story->store, false, false);
    g_assert_false(bug->is_fix_reported);
    life_begin_call(story->store, true, false);
    g_assert_true(bug->is_fix_reported);

    story->build.number++;
    note_runs(story, 1, 0, false);
    g_assert_true(bug->has_returned && !bug->was_fixed && !bug->is_fix_reported);
    life_begin_call(story->store, true, false);
    g_assert_false(bug->has_returned);
}

static void a_call_forgets_what_the_last_one_tried(Story *story, UNUSED)
{
    Bug *bug = story->bug;
    bug->has_borrowed_id = bug->is_shrinking_tried = story->testcase->is_tried_on_base = true;

    life_begin_call(story->store, false, false);
    g_assert_false(bug->is_seen || bug->has_borrowed_id || bug->is_shrinking_tried ||
                   story->testcase->is_tried_on_base);
}

static void the_base_and_the_user_excuse_a_bug(Story *story, UNUSED)
{
    Bug *bug = story->bug;
    bug->on_base = ON_BASE_YES;
    g_assert_false(life_is_new(bug, false));

    life_begin_call(story->store, true, false);
    bug->on_base = ON_BASE_PARTLY;
    g_assert_true(life_is_new(bug, true));
    bug->is_ignored = true;
    g_assert_false(life_is_new(bug, true));
    g_assert_cmpint(life_state(bug), ==, BUG_IGNORED);
}

static void an_input_runs_until_it_has_shown_enough(Story *story, UNUSED)
{
    static const struct {
        Retest runs;
        size_t build;
        bool wants_run;
    } cases[] = {
        {{.crashed = 0}, 1, true},       {{.crashed = 3}, 1, true},
        {{.crashed = 4}, 1, false},      {{.crashed = 1, .clean = 1}, 2, false},
        {{.inconclusive = 1}, 2, false}, {{.clean = 1}, 1, false},
        {{.clean = 7}, 2, true},         {{.clean = 8}, 2, false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        story->build.number = cases[i].build;
        if (life_wants_run(story->testcase, &story->build, &cases[i].runs) != cases[i].wants_run)
            g_test_fail_printf("case %zu", i + 1);
    }

    fix(story);
    g_assert_false(life_wants_run(story->testcase, &story->build, &(Retest){.crashed = 1}));
    g_assert_false(life_wants_run(story->testcase, &story->build, &(Retest){.clean = 1}));
}

static void a_reliable_input_replaces_one_that_is_not(Story *story, UNUSED)
{
    note_runs(story, 0, 1, false);
    g_assert_cmpint(life_state(story->bug), ==, BUG_UNSURE);

    text_set(&story->crash->digest, "unreliable");
    story->crash->repeat = REPEAT_NO;
    story->build.number = 2;
    g_assert_null(note_crash(story));
    g_assert_cmpuint(story->testcase->build, ==, 1);

    text_set(&story->crash->digest, "reliable");
    story->crash->repeat = REPEAT_YES;
    g_assert_true(note_crash(story) == story->testcase);
    g_assert_cmpuint(story->testcase->build, ==, 2);
    g_assert_cmpint(life_state(story->bug), ==, BUG_OPEN);

    text_set(&story->crash->digest, "no better");
    g_assert_null(note_crash(story));
    g_assert_cmpstr(story->testcase->digest, ==, "reliable");
}

static void several_runs_of_an_input_count_for_more_than_one(Story *story, UNUSED)
{
    story->crash->repeat = REPEAT_NO;
    note_crash(story);
    g_assert_cmpint(life_state(story->bug), ==, BUG_UNSURE);

    note_runs(story, 4, 0, false);
    note_crash(story);
    g_assert_cmpint(life_state(story->bug), ==, BUG_OPEN);
}

static void an_input_that_crashes_where_it_ran_clean_is_flaky(Story *story, UNUSED)
{
    fix(story);
    note_crash(story);
    g_assert_cmpint(life_state(story->bug), ==, BUG_UNSURE);
}

static void a_crash_needs_only_the_traits_that_its_build_has(Story *story, UNUSED)
{
    /* The build's traits, and what the crash needs. */
    static const char *const cases[][2] = {
        {"libfuzzer asan", "libfuzzer asan"}, {"libfuzzer ubsan", "libfuzzer"}, {"", "asan"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        story->build.traits = (char *)cases[i][0];
        note_crash(story);
        g_assert_cmpstr(story->testcase->needs, ==, cases[i][1]);
    }
}

static void another_statement_at_its_line_is_another_bug_on_another_build(Story *story, UNUSED)
{
    text_set(&story->crash->statement, "memcpy(to,from,size);");
    text_set(&story->crash->digest, "another input");
    note_crash(story);
    g_assert_cmpuint(story->store->bugs->len, ==, 1);

    story->build.number = 2;
    note_crash(story);
    g_assert_cmpuint(story->store->bugs->len, ==, 2);
    g_assert_cmpstr(story->testcase->key, !=, "line 3");
}

static void a_bug_whose_function_has_moved_is_known_by_name_and_statement(Story *story, UNUSED)
{
    story->build.number = 2;
    text_set(&story->crash->key, "line 13");
    note_crash(story);
    g_assert_true(bug_store_find_key(story->store, "line 13") == story->bug);
    g_assert_null(bug_store_find_key(story->store, "line 3"));

    text_set(&story->crash->key, "line 23");
    text_set(&story->crash->statement, "memcpy(to,from,size);");
    note_crash(story);
    g_assert_cmpuint(story->store->bugs->len, ==, 2);
}

static void a_statement_that_has_left_its_line_leaves_it_to_others(Story *story, UNUSED)
{
    Retest runs = {.crashed = 1, .crash = story->crash, .has_left_its_line = true};
    life_note_retest(story->store, story->bug, story->testcase, &story->build, &runs, false);
    g_assert_nonnull(bug_store_find_key(story->store, "line 3"));

    runs.crashed = 0;
    life_note_retest(story->store, story->bug, story->testcase, &story->build, &runs, false);
    g_assert_null(bug_store_find_key(story->store, "line 3"));
}

static bool adds_past_crash(Story *story)
{
    return life_note_past_crash(story->store, story->crash, &story->build, false) != NULL;
}

static void a_crash_of_a_past_build_adds_only_what_the_store_lacks(Story *story, UNUSED)
{
    g_assert_false(adds_past_crash(story));
    text_set(&story->crash->target, "b");
    g_assert_true(adds_past_crash(story));

    story->bug->is_fixed = true;
    text_set(&story->crash->target, "c");
    g_assert_false(adds_past_crash(story));
    text_set(&story->crash->key, "line 13");
    g_assert_false(adds_past_crash(story));
    text_set(&story->crash->name, "another name");
    g_assert_true(adds_past_crash(story));
}

static bool is_named(const char *target, const void *name)
{
    return g_str_equal(target, name);
}

static const Testcase *shrinking_start(const Story *story)
{
    return life_shrinking_start(story->bug, is_named, "a");
}

static void shrinking_goes_on_from_the_smallest_input_that_still_crashes(Story *story, UNUSED)
{
    g_assert_true(shrinking_start(story) == story->testcase);
    g_assert_null(life_shrinking_start(story->bug, is_named, "b"));

    story->crash->bytes = 10;
    story->crash->repeat = REPEAT_PENDING;
    Testcase *small = life_note_minimized(story->bug, story->crash, &story->build);
    g_assert_true(life_note_minimized(story->bug, story->crash, &story->build) == small);
    g_assert_true(shrinking_start(story) == small);
    story->bug->is_shrunk = true;
    g_assert_null(shrinking_start(story));

    /* On the next build only the first input is known to crash. */
    story->build.number = 2;
    note_runs(story, 1, 0, false);
    g_assert_true(story->bug->is_shrunk);
    life_note_retest(story->store, story->bug, small, &story->build, &(Retest){.inconclusive = 1},
                     false);
    g_assert_true(shrinking_start(story) == story->testcase);
}

static void shrinking_spends_nothing_on_a_bug_that_it_cannot_help(Story *story, UNUSED)
{
    bool *reasons[] = {&story->bug->is_shrinking_tried, &story->bug->is_ignored,
                       &story->bug->is_seen, &story->testcase->is_clean,
                       &story->testcase->is_flaky};

    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        *reasons[i] = !*reasons[i];
        g_assert_null(shrinking_start(story));
        *reasons[i] = !*reasons[i];
    }
}

/* Each is a letter: unreported, of a diff, open or fixed. */
static void inherit(Bug *bug, char state, const Testcase *crash)
{
    char date[] = {state, '\0'};
    Bug old = {.is_unreported = state == 'u',
               .is_of_diff = state == 'd',
               .is_fixed = state == 'f',
               .first_seen = date,
               .commit = "",
               .earned_by = ""};
    life_inherit(bug, &old, testcase_copy(crash));
}

static void merged_bugs_are_open_if_one_is_and_new_if_none_was_reported(Story *story, UNUSED)
{
    /* The two that merge, and the result. */
    static const char *const cases[] = {"uuu", "uoo", "ouo", "udu", "odo", "doo",
                                        "fuu", "ufu", "foo", "ofo", "fff"};
    Bug *bug = story->bug;
    story->crash->is_minimized = true;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_ptr_array_set_size(bug->testcases, 0);
        inherit(bug, cases[i][0], story->crash);
        inherit(bug, cases[i][1], story->crash);

        g_assert_cmpint(bug->is_unreported, ==, cases[i][2] == 'u');
        g_assert_cmpint(bug->is_fixed, ==, cases[i][2] == 'f');
        g_assert_false(bug->is_of_diff);
        g_assert_cmpint(*bug->first_seen, ==, cases[i][0]);
    }

    /* It has one minimized input, and that is not its only one. */
    inherit(bug, 'o', story->crash);
    g_assert_true(bug_minimized(bug) == bug->testcases->pdata[1]);
    g_assert_false(((Testcase *)bug->testcases->pdata[2])->is_minimized);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_STORY(a_bug_of_a_change_is_new_until_a_night_reports_it, "");
    ADD_STORY(only_a_clean_run_on_a_like_build_fixes, NULL);
    ADD_STORY(a_bug_that_returns_is_new_though_known, NULL);
    ADD_STORY(a_fix_that_stops_one_input_is_none, NULL);
    ADD_STORY(a_fix_and_a_return_are_each_reported_once, NULL);
    ADD_STORY(a_call_forgets_what_the_last_one_tried, NULL);
    ADD_STORY(the_base_and_the_user_excuse_a_bug, NULL);
    ADD_STORY(an_input_runs_until_it_has_shown_enough, NULL);
    ADD_STORY(a_reliable_input_replaces_one_that_is_not, NULL);
    ADD_STORY(several_runs_of_an_input_count_for_more_than_one, NULL);
    ADD_STORY(an_input_that_crashes_where_it_ran_clean_is_flaky, NULL);
    ADD_STORY(a_crash_needs_only_the_traits_that_its_build_has, NULL);
    ADD_STORY(another_statement_at_its_line_is_another_bug_on_another_build, NULL);
    ADD_STORY(a_bug_whose_function_has_moved_is_known_by_name_and_statement, NULL);
    ADD_STORY(a_statement_that_has_left_its_line_leaves_it_to_others, NULL);
    ADD_STORY(a_crash_of_a_past_build_adds_only_what_the_store_lacks, NULL);
    ADD_STORY(shrinking_goes_on_from_the_smallest_input_that_still_crashes, NULL);
    ADD_STORY(shrinking_spends_nothing_on_a_bug_that_it_cannot_help, NULL);
    ADD_STORY(merged_bugs_are_open_if_one_is_and_new_if_none_was_reported, NULL);
    return g_test_run();
}
