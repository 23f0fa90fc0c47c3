/* The instances of vpfuzz run that share a campaign folder, on one host or on several. Each
 * publishes its counts and crashes there. The one that holds the lock leads: it adds them up,
 * writes the record and decides for all. The files of ended instances stay, which is how a campaign
 * resumes. */
#pragma once

#include "live/record.h"

typedef struct Team Team;

Team *team_join(const char *folder, GError **error);
void team_leave(Team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Team, team_leave)

bool team_take_lead(Team *team, bool wait);
bool team_has_leader(const char *folder);
/* When its first instance started, in seconds since 1970. */
gint64 team_founded(const Team *team);

bool team_publish_counts(const Team *team, const Census *census, GError **error);
bool team_publish_crash(const Team *team, const char *id, const char *report, GError **error);
/* Sets `total` to the sum of all instances' counts. */
bool team_gather_counts(const Team *team, Census *total, GError **error);
bool team_gather_crashes(Team *team, Record *record, double time_s, GError **error);
