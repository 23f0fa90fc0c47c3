/* A team is the instances of vpfuzz run that share a campaign folder, on one host or on several.
 * One of them leads: it adds up their counts and artifacts, writes the record and decides for all.
 *  None of these functions waits. */
#pragma once

#include "base/error.h"
#include "fuzz/campaign/end_reason.h"

typedef struct Team Team;

Team *team_open(const char *folder, GError **error);
void team_free(Team *team);

/* Instances join and leave one at a time, under this lock. False while another one holds it. */
bool team_lock_membership(Team *team);
void team_unlock_membership(Team *team);

/* Takes the first free slot, and returns the instance's path without a suffix. */
char *team_join(Team *team);
/* Gives up the slot, the lead and the membership lock. */
void team_leave(Team *team);
/* False while another instance leads. */
bool team_take_lead(Team *team);
bool team_has_others(const Team *team);
/* Does any instance hold a lock in this folder? */
bool team_is_running(const char *folder);

/* Gives all instances a reason to stop. */
bool team_announce_end(Team *team, EndReason reason, GError **error);
/* The reason that was announced since this instance joined, if any. */
EndReason team_end_reason(const Team *team);

/* The first instance shares the bugs that earlier runs had, so that all call the same ones new. */
bool team_share_known(const char *folder, GHashTable *known, GError **error);
void team_add_known(const char *folder, GHashTable *known);
