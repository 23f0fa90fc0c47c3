#include "fuzz/bugs/journal.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/text.h"
#include "stopping/timeline/settings.h"

struct JournalReader {
    char *folder;
    GHashTable *followers; /* by path */
};

bool journal_append(const char *instance, const Artifact *artifact, GError **error)
{
    g_autofree char *text = artifact_to_text(artifact);

    /* The first line end closes an entry that a full disk cut off. */
    g_autofree char *line = g_strconcat("\n", text, "\n", NULL);
    g_autofree char *path = g_strconcat(instance, JOURNAL_SUFFIX, NULL);
    return file_append(path, line, error);
}

JournalReader *journal_reader_new(const char *campaign)
{
    JournalReader *reader = g_new(JournalReader, 1);
    *reader = (JournalReader){.folder = g_build_filename(campaign, INSTANCES_FOLDER, NULL),
                              .followers = string_map_new((GDestroyNotify)follower_free)};
    return reader;
}

void journal_reader_free(JournalReader *reader)
{
    if (!reader)
        return;

    g_hash_table_unref(reader->followers);
    g_free(reader->folder);
    g_free(reader);
}

static Follower *follower_of(JournalReader *reader, const char *path)
{
    if (!g_hash_table_contains(reader->followers, path))
        g_hash_table_insert(reader->followers, g_strdup(path), follower_new(path, 0));
    return g_hash_table_lookup(reader->followers, path);
}

GPtrArray *journal_read(JournalReader *reader, const char *instance, GPtrArray *own)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free);
    g_autoptr(GPtrArray) paths = folder_glob(reader->folder, "*" JOURNAL_SUFFIX);
    g_autofree char *own_name =
        instance ? g_strconcat(path_name(instance), JOURNAL_SUFFIX, NULL) : NULL;

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        Follower *follower = follower_of(reader, path);
        bool is_own = g_strcmp0(path_name(path), own_name) == 0;

        const char *line;
        while ((line = follower_line(follower))) {
            Artifact *entry = artifact_from_text(line);
            if (!entry)
                continue;

            g_ptr_array_add(entries, entry);
            if (is_own)
                g_ptr_array_add(own, entry);
        }
    }
    return entries;
}
