/* Picks up the crashes that running fuzzers save, and publishes their reports to the team. */
#pragma once

#include "live/team.h"

typedef struct CrashWatch CrashWatch;

CrashWatch *crash_watch_new(const char *campaign_folder, const char *scratch, const Team *team);
void crash_watch_free(CrashWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CrashWatch, crash_watch_free)

/* Works until none is new, or until the deadline. Those in `record` (may be NULL) are passed over.
 */
bool crash_watch_poll(CrashWatch *watch, const GPtrArray *fuzzers, const Record *record,
                      gint64 deadline, GError **error);
