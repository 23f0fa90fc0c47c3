#include "crash/bug_store.h"

#include "base/text.h"

#include <string.h>

Bug *bug_new(void)
{
    Bug *bug = g_new(Bug, 1);
    *bug = (Bug){.id = g_strdup(""), .other_ids = strings_new(), .testcases = testcases_new()};
    return bug;
}

static void bug_free(Bug *bug)
{
    g_free(bug->id);
    g_ptr_array_unref(bug->other_ids);
    g_ptr_array_unref(bug->testcases);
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

bool bug_is_among(const Bug *bug, GHashTable *ids)
{
    for (guint i = 0; i < bug->other_ids->len; i++)
        if (g_hash_table_contains(ids, bug->other_ids->pdata[i]))
            return true;
    return g_hash_table_contains(ids, bug->id);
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

/* A new bug is named after its key, so that the same crash gets the same id in any folder. */
static char *free_id(const BugStore *store, const char *key, const char *earlier_id)
{
    if (*earlier_id && !bug_store_find_id(store, earlier_id))
        return g_strdup(earlier_id);

    char *id = g_strdup(key);
    while (bug_store_find_id(store, id)) {
        g_autofree char *taken = id;
        id = text_digest(taken, strlen(taken));
    }
    return id;
}

Bug *bug_store_open(BugStore *store, const char *key, const char *id)
{
    Bug *bug = bug_store_find_key(store, key);

    if (!bug) {
        g_autofree char *own_id = free_id(store, key, id);
        bug = bug_new();
        text_set(&bug->id, own_id);

        g_ptr_array_add(store->bugs, bug);
        add_if_absent(store->by_key, key, bug);
        add_if_absent(store->by_id, bug->id, bug);
    }

    bug_store_add_id(store, bug, id);
    return bug;
}

static int usefulness(const Testcase *testcase)
{
    int points = 0;

    if (testcase->repeat == REPEAT_YES)
        points += 2;
    if (*testcase->command)
        points += 1;
    return points;
}

Bug *bug_store_add(BugStore *store, const Testcase *crash, const char *id)
{
    Bug *bug = bug_store_open(store, crash->key, id);

    for (guint i = 0; i < bug->testcases->len; i++) {
        Testcase *kept = bug->testcases->pdata[i];
        if (!g_str_equal(kept->target, crash->target))
            continue;

        size_t crashes = kept->crashes + crash->crashes;
        if (usefulness(crash) > usefulness(kept))
            testcase_assign(kept, crash);
        kept->crashes = crashes;
        return bug;
    }

    g_ptr_array_add(bug->testcases, testcase_copy(crash));
    return bug;
}
