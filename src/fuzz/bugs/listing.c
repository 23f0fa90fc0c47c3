#include "fuzz/bugs/listing.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/known.h"

#include <math.h>

#define UNEXPLAINED_LISTED 10

ListedBug *listed_bug_new(void)
{
    ListedBug *bug = g_new(ListedBug, 1);
    *bug = (ListedBug){.id = g_strdup(""),
                       .targets = strings_new(),
                       .other_ids = strings_new(),
                       .variants = 1,
                       .first_seen = g_strdup(""),
                       .commit = g_strdup(""),
                       .reason = g_strdup(""),
                       .minimized = g_strdup(""),
                       .testcases = testcases_new(),
                       .portable_command = g_strdup("")};
    testcase_init(&bug->example);
    testcase_init(&bug->smallest);
    return bug;
}

static void listed_bug_free(ListedBug *bug)
{
    g_free(bug->id);
    testcase_clear(&bug->example);
    g_ptr_array_unref(bug->targets);
    g_ptr_array_unref(bug->other_ids);
    g_free(bug->first_seen);
    g_free(bug->commit);
    g_free(bug->reason);
    g_free(bug->minimized);
    g_ptr_array_unref(bug->testcases);
    testcase_clear(&bug->smallest);
    g_free(bug->portable_command);
    g_free(bug);
}

GPtrArray *listed_bugs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)listed_bug_free);
}

static void put_input_into_command(Testcase *testcase, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, testcase->input, NULL);
    g_autofree char *command = invocation_command_for(testcase->command, path);
    bool is_complete = *testcase->input && *testcase->command;

    text_set(&testcase->command, is_complete ? command : "");
}

static void add_testcases(ListedBug *listed, const Bug *bug)
{
    g_autoptr(GHashTable) variants = string_map_new(NULL);

    for (guint i = 0; i < bug->testcases->len; i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        if (!testcase->is_minimized) {
            g_ptr_array_add(listed->testcases, testcase_copy(testcase));
            g_hash_table_add(variants, g_strdup(testcase->variant));
        } else if (testcase_is_reliable(testcase) && testcase->is_clean == bug->is_fixed) {
            testcase_assign(&listed->smallest, testcase);
            text_set(&listed->minimized, testcase->input);
        }

        if (*testcase->target && strings_find(listed->targets, testcase->target) < 0)
            strings_add(listed->targets, testcase->target);
    }
    listed->variants = g_hash_table_size(variants);
}

ListedBug *listed_bug_of(const Bug *bug, const Testcase *example, const char *folder)
{
    ListedBug *listed = listed_bug_new();
    text_set(&listed->id, bug->id);
    text_set(&listed->first_seen, bug->first_seen);
    text_set(&listed->commit, bug->commit);
    text_set(&listed->reason, bug->reason);
    listed->on_base = bug->on_base;
    for (guint i = 0; i < bug->other_ids->len; i++)
        strings_add(listed->other_ids, bug->other_ids->pdata[i]);

    testcase_assign(&listed->example, example);
    listed->example.crashes = bug_crashes(bug);
    if (example->is_flaky && example->repeat == REPEAT_YES)
        listed->example.repeat = REPEAT_SOMETIMES;
    if (folder)
        put_input_into_command(&listed->example, folder);

    testcase_assign(&listed->smallest, &listed->example);
    add_testcases(listed, bug);
    return listed;
}

size_t listed_bugs_count_new(const GPtrArray *bugs)
{
    size_t count = 0;

    for (guint i = 0; i < bugs->len; i++) {
        const ListedBug *bug = bugs->pdata[i];
        if (bug->is_new)
            count++;
    }
    return count;
}

static int rank_of(const ListedBug *bug)
{
    int rank = bug->state == BUG_IGNORED ? N_SEVERITIES : 0;
    rank += (int)bug->example.severity;
    return 4 * rank + 2 * !bug->is_new + bug->example.is_in_harness;
}

static int by_rank(const void *left, const void *right)
{
    return rank_of(*(ListedBug *const *)left) - rank_of(*(ListedBug *const *)right);
}

void listed_bugs_sort(GPtrArray *bugs)
{
    g_ptr_array_sort(bugs, by_rank);
}

GPtrArray *listed_bugs_pick(const GPtrArray *bugs, size_t most)
{
    GPtrArray *picked = g_ptr_array_new();
    size_t room_for_older = most - MIN(listed_bugs_count_new(bugs), most);

    for (guint i = 0; i < bugs->len && picked->len < most; i++) {
        ListedBug *bug = bugs->pdata[i];
        if (!bug->is_new && !room_for_older)
            continue;

        room_for_older -= !bug->is_new;
        g_ptr_array_add(picked, bug);
    }
    return picked;
}

void listing_init(Listing *listing)
{
    *listing = (Listing){.bugs = NAN,
                         .bug_list = listed_bugs_new(),
                         .unexplained_list = testcases_new(),
                         .timeout_list = testcases_new(),
                         .oom_list = testcases_new()};
}

void listing_clear(Listing *listing)
{
    g_ptr_array_unref(listing->bug_list);
    g_ptr_array_unref(listing->unexplained_list);
    g_ptr_array_unref(listing->timeout_list);
    g_ptr_array_unref(listing->oom_list);
}

static void list_bugs(Listing *listing, const Ledger *ledger, GHashTable *known)
{
    g_autoptr(BugStore) store = ledger_bugs(ledger, DEFAULT_BUG_RULE);

    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        ListedBug *listed = listed_bug_of(bug, bug_example(bug), ledger->campaign);
        listed->is_new = !known_has(known, bug);
        g_ptr_array_add(listing->bug_list, listed);
    }
    listed_bugs_sort(listing->bug_list);
}

static void list_input(GPtrArray *list, const Ledger *ledger, const Artifact *artifact)
{
    Testcase *testcase = ledger_testcase(ledger, artifact);
    put_input_into_command(testcase, ledger->campaign);
    g_ptr_array_add(list, testcase);
}

static void list_other_artifact(Listing *listing, const Ledger *ledger, const Artifact *artifact)
{
    if (artifact->repeat == REPEAT_PENDING) {
        listing->pending++;
    } else if (!artifact->is_claimed) {
        listing->unclaimed++;
    } else if (artifact->class == ARTIFACT_TIMEOUT) {
        list_input(listing->timeout_list, ledger, artifact);
    } else if (artifact->class == ARTIFACT_OOM) {
        list_input(listing->oom_list, ledger, artifact);
    } else {
        if (listing->unexplained < UNEXPLAINED_LISTED)
            list_input(listing->unexplained_list, ledger, artifact);
        listing->unexplained++;
    }
}

void listing_fill(Listing *listing, const Ledger *ledger, GHashTable *known)
{
    listing_clear(listing);
    listing_init(listing);

    list_bugs(listing, ledger, known);
    for (guint i = 0; i < ledger->artifacts->len; i++)
        if (!ledger_crash(ledger, ledger->artifacts->pdata[i]))
            list_other_artifact(listing, ledger, ledger->artifacts->pdata[i]);

    listing->found = (Found){.crashes = ledger_count(ledger, ARTIFACT_CRASH, INFINITY),
                             .timeouts = ledger_count(ledger, ARTIFACT_TIMEOUT, INFINITY),
                             .ooms = ledger_count(ledger, ARTIFACT_OOM, INFINITY),
                             .new_bugs = listed_bugs_count_new(listing->bug_list)};

    /* Crashes without any report are an unknown number of bugs, not none. */
    if (listing->bug_list->len || !listing->found.crashes)
        listing->bugs = listing->bug_list->len;
}

static void prefix_path(char **path, const char *folder)
{
    g_autofree char *whole = g_build_filename(folder, *path, NULL);
    if (**path)
        text_set(path, whole);
}

void testcase_move_below(Testcase *testcase, const char *folder)
{
    prefix_path(&testcase->input, folder);
    prefix_path(&testcase->report, folder);
}

void testcases_add_of_target(GPtrArray *list, const GPtrArray *testcases, const char *target,
                             const char *folder)
{
    for (guint i = 0; i < testcases->len; i++) {
        Testcase *testcase = testcase_copy(testcases->pdata[i]);
        text_set(&testcase->target, target);
        testcase_move_below(testcase, folder);
        g_ptr_array_add(list, testcase);
    }
}
