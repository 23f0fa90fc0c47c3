/* The instances of vpfuzz run that share a campaign folder, on one host or on several. One of them
 * leads: it adds up their counts and findings, writes the record and decides for all. They agree
 * through locks on bytes of one file. None of these functions waits. */
#pragma once

#include "base/error.h"

typedef struct Team Team;

Team *team_open(const char *folder, GError **error);
void team_free(Team *team);

/* Instances come and go one at a time, through the door. */
bool team_take_door(Team *team);
void team_release_door(Team *team);

/* Takes the first free place, and returns the instance's path without a suffix. */
char *team_join(Team *team);
/* Gives up the place, the lead and the door. */
void team_leave(Team *team);
bool team_take_lead(Team *team);
bool team_has_others(const Team *team);
bool team_is_at_work(const char *folder);

/* A reason to stop that holds for all. */
bool team_announce_end(Team *team, const char *reason, GError **error);
/* The reason that was announced since this instance joined, or NULL. */
const char *team_end_reason(const Team *team);

/* The first instance shares the bugs that earlier runs had, so that all call the same ones new. */
bool team_share_known(const char *folder, GHashTable *known, GError **error);
void team_add_known(const char *folder, GHashTable *known);
