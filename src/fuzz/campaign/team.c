#include "fuzz/campaign/team.h"

#include "base/files.h"
#include "base/roster.h"
#include "base/text.h"
#include "stopping/timeline/settings.h"

#include <string.h>

#define LOCK_FILE INSTANCES_FOLDER "/lock"
#define END_FILE INSTANCES_FOLDER "/end"
#define KNOWN_FILE INSTANCES_FOLDER "/known"

/* The mutexes of its roster. */
enum {
    LOCK_MEMBERSHIP,
    LOCK_LEAD,
    N_LOCKS
};

struct Team {
    char *folder;
    Roster *roster;
    char *end_at_joining; /* what END_FILE held then, which is of an earlier run */
};

static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GString *text = file_read(path, NULL);
    return text ? g_string_free(text, false) : g_strdup("");
}

Team *team_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    Roster *roster = roster_open(path, N_LOCKS, error);
    if (!roster)
        return NULL;

    Team *team = g_new(Team, 1);
    *team = (Team){.folder = g_strdup(folder), .roster = roster};
    return team;
}

void team_free(Team *team)
{
    if (!team)
        return;

    roster_free(team->roster);
    g_free(team->folder);
    g_free(team->end_at_joining);
    g_free(team);
}

bool team_lock_membership(Team *team)
{
    return roster_try_lock(team->roster, LOCK_MEMBERSHIP);
}

void team_unlock_membership(Team *team)
{
    roster_unlock(team->roster, LOCK_MEMBERSHIP);
}

char *team_join(Team *team)
{
    size_t seat = roster_join(team->roster);
    team->end_at_joining = read_text(team->folder, END_FILE);
    return g_strdup_printf("%s/" INSTANCES_FOLDER "/%zu", team->folder, seat);
}

void team_leave(Team *team)
{
    roster_leave(team->roster);
    roster_unlock(team->roster, LOCK_LEAD);
    team_unlock_membership(team);
}

bool team_take_lead(Team *team)
{
    return roster_try_lock(team->roster, LOCK_LEAD);
}

bool team_has_others(const Team *team)
{
    return roster_has_others(team->roster);
}

bool team_is_running(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    return roster_is_in_use(path);
}

/* The UUID tells this announcement from an earlier one with the same reason. */
bool team_announce_end(Team *team, EndReason reason, GError **error)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s %s\n", end_reason_names[reason], uuid);
    return file_write_below(team->folder, END_FILE, text, error);
}

EndReason team_end_reason(const Team *team)
{
    g_autofree char *text = read_text(team->folder, END_FILE);
    if (g_str_equal(text, team->end_at_joining))
        return END_NONE;

    text[strcspn(text, " \n")] = '\0';
    for (EndReason reason = 0; reason < N_END_REASONS; reason++)
        if (g_str_equal(text, end_reason_names[reason]))
            return reason;
    return END_NONE;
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
