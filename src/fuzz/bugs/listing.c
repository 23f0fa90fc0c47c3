#include "fuzz/bugs/listing.h"

#include "base/files.h"
#include "base/text.h"

#include <math.h>

#define UNEXPLAINED_LISTED 10

ListedBug *listed_bug_new(void)
{
    ListedBug *bug = g_new(ListedBug, 1);
    *bug = (ListedBug){.id = g_strdup(""), .targets = strings_new()};
    testcase_init(&bug->example);
    return bug;
}

static void listed_bug_free(ListedBug *bug)
{
    g_free(bug->id);
    testcase_clear(&bug->example);
    g_ptr_array_unref(bug->targets);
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

ListedBug *listed_bug_of(const Bug *bug, const Testcase *example, const char *folder)
{
    ListedBug *listed = listed_bug_new();
    text_set(&listed->id, bug->id);
    testcase_assign(&listed->example, example);
    listed->example.crashes = bug_crashes(bug);
    if (folder)
        put_input_into_command(&listed->example, folder);

    for (guint i = 0; i < bug->testcases->len; i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        if (*testcase->target && strings_find(listed->targets, testcase->target) < 0)
            strings_add(listed->targets, testcase->target);
    }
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

size_t listed_bugs_places(const GPtrArray *bugs)
{
    g_autoptr(GHashTable) places = string_map_new(NULL);

    for (guint i = 0; i < bugs->len; i++) {
        const ListedBug *bug = bugs->pdata[i];
        const Testcase *crash = &bug->example;
        const char *name = *crash->function ? crash->function : crash->kind;
        g_hash_table_add(places,
                         g_strdup_printf("%s\n%s:%zu", name, path_name(crash->file), crash->line));
    }
    return g_hash_table_size(places);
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
    g_autoptr(BugStore) store = ledger_bugs(ledger);

    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        ListedBug *listed = listed_bug_of(bug, bug->testcases->pdata[0], ledger->campaign);
        listed->is_new = !bug_is_among(bug, known);
        g_ptr_array_add(listing->bug_list, listed);
    }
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
