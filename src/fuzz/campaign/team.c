#include "fuzz/campaign/team.h"

#include "base/files.h"
#include "base/text.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LOCK_FILE INSTANCES_FOLDER "/lock"
#define END_FILE INSTANCES_FOLDER "/end"
#define KNOWN_FILE INSTANCES_FOLDER "/known"

/* Bytes of the lock file. */
enum {
    LOCK_MEMBERSHIP,
    LOCK_LEAD,
    LOCK_FIRST_SLOT
};

struct Team {
    char *folder;
    int lock;
    size_t slot;
    char *end_at_joining; /* what END_FILE held then, which is of an earlier run */
};

static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GString *text = file_read(path, NULL);
    return text ? g_string_free(text, false) : g_strdup("");
}

/* Some file systems have no locks. */
static bool supports_locks(int file)
{
    struct flock query = {.l_type = F_WRLCK};
    return fcntl(file, F_OFD_GETLK, &query) == 0;
}

Team *team_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return fail_null(error, "%s: cannot be made: %s", folder, g_strerror(errno));

    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0 || !supports_locks(lock)) {
        error_set(error, GREENFUZZ_ERROR, "%s: cannot be locked: %s", path, g_strerror(errno));
        close(lock);
        return NULL;
    }

    Team *team = g_new(Team, 1);
    *team = (Team){.folder = g_strdup(folder), .lock = lock};
    return team;
}

void team_free(Team *team)
{
    if (!team)
        return;

    close(team->lock);
    g_free(team->folder);
    g_free(team->end_at_joining);
    g_free(team);
}

bool team_lock_membership(Team *team)
{
    return file_lock(team->lock, LOCK_MEMBERSHIP);
}

void team_unlock_membership(Team *team)
{
    file_unlock(team->lock, LOCK_MEMBERSHIP);
}

char *team_join(Team *team)
{
    team->slot = LOCK_FIRST_SLOT;
    while (!file_lock(team->lock, team->slot))
        team->slot++;

    team->end_at_joining = read_text(team->folder, END_FILE);
    return g_strdup_printf("%s/" INSTANCES_FOLDER "/%zu", team->folder,
                           team->slot - LOCK_FIRST_SLOT + 1);
}

void team_leave(Team *team)
{
    file_unlock(team->lock, team->slot);
    file_unlock(team->lock, LOCK_LEAD);
    team_unlock_membership(team);
}

bool team_take_lead(Team *team)
{
    return file_lock(team->lock, LOCK_LEAD);
}

bool team_has_others(const Team *team)
{
    return file_is_locked_from(team->lock, LOCK_FIRST_SLOT);
}

bool team_is_running(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return false;

    bool is_held = file_is_locked_from(lock, LOCK_MEMBERSHIP);
    close(lock);
    return is_held;
}

/* The UUID tells this announcement from an earlier one with the same reason. */
bool team_announce_end(Team *team, const char *reason, GError **error)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s %s\n", reason, uuid);
    return file_write_below(team->folder, END_FILE, text, error);
}

const char *team_end_reason(const Team *team)
{
    g_autofree char *text = read_text(team->folder, END_FILE);
    if (!*text || g_str_equal(text, team->end_at_joining))
        return NULL;

    text[strcspn(text, " \n")] = '\0';
    return g_intern_string(text);
}

bool team_share_known(const char *folder, GHashTable *known, GError **error)
{
    g_autoptr(GPtrArray) ids = string_map_keys(known);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(text, "%s\n", (char *)ids->pdata[i]);
    return file_write_below(folder, KNOWN_FILE, text, error);
}

void team_add_known(const char *folder, GHashTable *known)
{
    g_autofree char *text = read_text(folder, KNOWN_FILE);
    g_auto(GStrv) ids = g_strsplit(text, "\n", -1);

    for (char **id = ids; *id; id++)
        g_hash_table_add(known, g_strdup(*id));
}
