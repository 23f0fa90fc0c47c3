#include "crash/bug_store.h"

#include "base/text.h"

#include <string.h>

Bug *bug_new(void)
{
    Bug *bug = g_new(Bug, 1);
    *bug = (Bug){.id = g_strdup(""),
                 .other_ids = strings_new(),
                 .testcases = testcases_new(),
                 .first_seen = g_strdup(""),
                 .commit = g_strdup(""),
                 .earned_by = g_strdup(""),
                 .reason = g_strdup(""),
                 .same_as = g_strdup("")};
    return bug;
}

static void bug_free(Bug *bug)
{
    g_free(bug->id);
    g_ptr_array_unref(bug->other_ids);
    g_ptr_array_unref(bug->testcases);
    g_free(bug->first_seen);
    g_free(bug->commit);
    g_free(bug->earned_by);
    g_free(bug->reason);
    g_free(bug->same_as);
    g_free(bug);
}

size_t bug_crashes(const Bug *bug)
{
    size_t crashes = 0;

    for (guint i = 0; i < bug->testcases->len; i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        crashes += testcase->crashes;
    }
    return crashes;
}

const Testcase *bug_example(const Bug *bug)
{
    const Testcase *best = bug->testcases->pdata[0];

    for (guint i = 1; i < bug->testcases->len; i++)
        if (testcase_usefulness(bug->testcases->pdata[i]) > testcase_usefulness(best))
            best = bug->testcases->pdata[i];
    return best;
}

Testcase *bug_minimized(const Bug *bug)
{
    for (guint i = 0; i < bug->testcases->len; i++) {
        Testcase *testcase = bug->testcases->pdata[i];
        if (testcase->is_minimized)
            return testcase;
    }
    return NULL;
}

const char *bug_group_id(const Bug *bug)
{
    return *bug->same_as ? bug->same_as : bug->id;
}

BugStore *bug_store_new(void)
{
    BugStore *store = g_new(BugStore, 1);
    *store = (BugStore){.bugs = g_ptr_array_new_with_free_func((GDestroyNotify)bug_free),
                        .by_key = string_map_new(NULL),
                        .by_id = string_map_new(NULL)};
    return store;
}

void bug_store_free(BugStore *store)
{
    if (!store)
        return;

    g_hash_table_unref(store->by_key);
    g_hash_table_unref(store->by_id);
    g_ptr_array_unref(store->bugs);
    g_free(store);
}

static void add_if_absent(GHashTable *map, const char *name, Bug *bug)
{
    if (!g_hash_table_contains(map, name))
        g_hash_table_insert(map, g_strdup(name), bug);
}

static void index_keys(BugStore *store, bool are_clean)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i];

        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            if (testcase->is_clean == are_clean)
                add_if_absent(store->by_key, testcase->key, bug);
        }
    }
}

void bug_store_index(BugStore *store)
{
    g_hash_table_remove_all(store->by_key);
    g_hash_table_remove_all(store->by_id);

    /* The key of a testcase that no longer crashes is of an older build, and so gives way. */
    index_keys(store, false);
    index_keys(store, true);

    for (guint i = 0; i < store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i];
        g_hash_table_insert(store->by_id, g_strdup(bug->id), bug);
        for (guint j = 0; j < bug->other_ids->len; j++)
            add_if_absent(store->by_id, bug->other_ids->pdata[j], bug);
    }
}

Bug *bug_store_find_key(const BugStore *store, const char *key)
{
    return g_hash_table_lookup(store->by_key, key);
}

Bug *bug_store_find_id(const BugStore *store, const char *id)
{
    return g_hash_table_lookup(store->by_id, id);
}

void bug_store_add_id(BugStore *store, Bug *bug, const char *id)
{
    if (!*id || g_str_equal(id, bug->id) || strings_find(bug->other_ids, id) >= 0)
        return;

    strings_add(bug->other_ids, id);
    add_if_absent(store->by_id, id, bug);
}

static bool is_own_id(const BugStore *store, const char *id)
{
    const Bug *bug = bug_store_find_id(store, id);
    return bug && g_str_equal(bug->id, id);
}

void bug_store_add_name(BugStore *store, Bug *bug, const Testcase *crash)
{
    if (!is_own_id(store, crash->name))
        bug_store_add_id(store, bug, crash->name);
}

static bool has_other_id(const Bug *bug, const char *start)
{
    for (guint i = 0; i < bug->other_ids->len; i++)
        if (g_str_has_prefix(bug->other_ids->pdata[i], start))
            return true;
    return false;
}

GPtrArray *bug_store_match(const BugStore *store, const char *start)
{
    GPtrArray *bugs = g_ptr_array_new();
    const char *other = start;

    for (guint i = 0; *start && i < store->bugs->len; i++) {
        Bug *bug = store->bugs->pdata[i];
        if (g_str_has_prefix(bug->id, start)) {
            g_ptr_array_add(bugs, bug);
            other = bug->id;
        }
    }

    for (guint i = 0; *start && i < store->bugs->len; i++)
        if (has_other_id(store->bugs->pdata[i], other) &&
            !g_ptr_array_find(bugs, store->bugs->pdata[i], NULL))
            g_ptr_array_add(bugs, store->bugs->pdata[i]);
    return bugs;
}

/* A new bug is named after its crash, so that the same crash gets the same id in any folder. */
static char *free_id(const BugStore *store, const Testcase *crash, const char *earlier_id)
{
    if (*earlier_id && !is_own_id(store, earlier_id))
        return g_strdup(earlier_id);

    char *id = g_strdup(*crash->name ? crash->name : crash->key);
    while (is_own_id(store, id)) {
        g_autofree char *taken = id;
        id = text_digest(taken, strlen(taken));
    }
    return id;
}

Bug *bug_store_open(BugStore *store, const Testcase *crash, const char *id)
{
    Bug *bug = bug_store_find_key(store, crash->key);

    if (!bug) {
        g_autofree char *own_id = free_id(store, crash, id);
        bug = bug_new();
        text_set(&bug->id, own_id);

        /* An id names one bug only, unless that has split. */
        Bug *holder = bug_store_find_id(store, own_id);
        if (holder)
            g_ptr_array_remove_index(holder->other_ids, strings_find(holder->other_ids, own_id));

        g_ptr_array_add(store->bugs, bug);
        add_if_absent(store->by_key, crash->key, bug);
        g_hash_table_insert(store->by_id, g_strdup(bug->id), bug);
    }

    bug_store_add_id(store, bug, id);
    bug_store_add_name(store, bug, crash);
    return bug;
}

Bug *bug_store_add(BugStore *store, const Testcase *crash, const char *id)
{
    Bug *bug = bug_store_open(store, crash, id);

    for (guint i = 0; i < bug->testcases->len; i++) {
        Testcase *kept = bug->testcases->pdata[i];
        if (!g_str_equal(kept->target, crash->target) ||
            !g_str_equal(kept->variant, crash->variant))
            continue;

        size_t crashes = kept->crashes + crash->crashes;
        if (testcase_usefulness(crash) > testcase_usefulness(kept))
            testcase_assign(kept, crash);
        kept->crashes = crashes;
        return bug;
    }

    g_ptr_array_add(bug->testcases, testcase_copy(crash));
    return bug;
}
