#include "fuzz/bugs/earlier_ids.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/text.h"
#include "fuzz/bugs/artifact.h"
#include "stopping/timeline/settings.h"

/* It has lines "KEY ID". */
#define IDS_FILE INSTANCES_FOLDER "/ids"

GHashTable *earlier_ids_read(const char *campaign)
{
    GHashTable *ids = string_map_new(g_free);
    g_autofree char *path = g_build_filename(campaign, IDS_FILE, NULL);
    g_autoptr(Follower) lines = follower_new(path, 0);

    const char *line;
    while ((line = follower_line(lines))) {
        g_auto(GStrv) words = g_strsplit(line, " ", 2);
        if (words[0] && words[1] && artifact_is_id(words[1]))
            g_hash_table_insert(ids, g_strdup(words[0]), g_strdup(words[1]));
    }
    return ids;
}

void earlier_ids_add(GHashTable *ids, const BugStore *store)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        const Testcase *testcase = bug->testcases->pdata[0];
        if (!g_str_equal(testcase->key, bug->id) && !g_hash_table_contains(ids, testcase->key))
            g_hash_table_insert(ids, g_strdup(testcase->key), g_strdup(bug->id));
    }
}

bool earlier_ids_write(GHashTable *ids, const char *campaign, GError **error)
{
    g_autoptr(GPtrArray) keys = string_map_keys(ids);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < keys->len; i++) {
        const char *key = keys->pdata[i];
        g_string_append_printf(text, "%s %s\n", key, (char *)g_hash_table_lookup(ids, key));
    }
    return !text->len || file_write_below(campaign, IDS_FILE, text, error);
}
