#include "live/team.h"

#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEAM_FOLDER "instances"
#define LOCK_FILE TEAM_FOLDER "/lock"

struct Team {
    char *folder, *counts_path, *crashes_path;
    int lock;
    GHashTable *bytes_gathered; /* a tally, by file of crashes */
};

Team *team_join(const char *folder, GError **error)
{
    g_autofree char *lock = g_build_filename(folder, LOCK_FILE, NULL);
    g_autofree char *own =
        g_strdup_printf("%s/" TEAM_FOLDER "/%08x%08x", folder, g_random_int(), g_random_int());
    g_autoptr(Team) team = g_new(Team, 1);
    *team = (Team){g_path_get_dirname(lock), g_strconcat(own, ".counts", NULL),
                   g_strconcat(own, ".crashes", NULL), -1, string_map_new(NULL)};
    g_mkdir_with_parents(team->folder, 0777);
    if ((team->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0 ||
        fcntl(team->lock, F_GETLK, &(struct flock){.l_type = F_WRLCK}) != 0)
        return fail_null(error, "%s: cannot be locked: %s", lock, g_strerror(errno));
    return g_steal_pointer(&team);
}

void team_leave(Team *team)
{
    if (!team)
        return;
    close(team->lock);
    g_hash_table_unref(team->bytes_gathered);
    g_free(team->folder);
    g_free(team->counts_path);
    g_free(team->crashes_path);
    g_free(team);
}

/* This kind of lock works over NFS, ends with its process, and does not pass to children. */
bool team_take_lead(Team *team, bool wait)
{
    return fcntl(team->lock, wait ? F_SETLKW : F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

bool team_has_leader(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    struct flock lock = {.l_type = F_WRLCK};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_held = file >= 0 && fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return is_held;
}

gint64 team_founded(const Team *team)
{
    struct stat status;
    return fstat(team->lock, &status) == 0 ? status.st_mtime : 0;
}

bool team_publish_counts(const Team *team, const Census *census, GError **error)
{
    g_autoptr(GString) table = census_table(census);
    return file_write(team->counts_path, table, error);
}

bool team_publish_crash(const Team *team, const char *id, const char *report, GError **error)
{
    g_autofree char *line = g_strconcat(id, " ", report, "\n", NULL);
    return file_append(team->crashes_path, line, error);
}

bool team_gather_counts(const Team *team, Census *total, GError **error)
{
    g_autoptr(GPtrArray) tables = folder_glob(team->folder, "*.counts");
    census_clear_counts(total);
    for (guint i = 0; i < tables->len; i++)
        if (!census_add_table(total, tables->pdata[i], error))
            return false;
    return true;
}

bool team_gather_crashes(Team *team, Record *record, double time_s, GError **error)
{
    g_autoptr(GPtrArray) lists = folder_glob(team->folder, "*.crashes");
    for (guint i = 0; i < lists->len; i++) {
        g_autoptr(GString) text = file_read(lists->pdata[i], error);
        if (!text)
            return false;
        /* A line without its end is still being written. */
        for (char *line =
                      text->str + MIN(tally_get(team->bytes_gathered, lists->pdata[i]), text->len),
                  *end;
             (end = strchr(line, '\n')); line = end + 1) {
            tally_add(team->bytes_gathered, lists->pdata[i], end + 1 - line);
            *end = '\0';
            g_auto(GStrv) parts = g_strsplit(line, " ", 2);
            if (parts[0] && parts[1] && !record_crash(record, time_s, parts[0], parts[1], error))
                return false;
        }
    }
    return true;
}
