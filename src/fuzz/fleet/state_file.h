/* Reads and writes fleet.json, and gives it to one process at a time, on one host or on several. */
#pragma once

#include "base/roster.h"
#include "fuzz/fleet/state.h"

typedef struct {
    char *folder;
    Roster *roster; /* of the tasks and the workers */
} StateFile;

StateFile *state_file_open(const char *folder, GError **error);
void state_file_free(StateFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateFile, state_file_free)

/* Waits for the lock, and returns the state. After a failure the lock is not held. */
FleetState *state_file_lock(StateFile *file, GError **error);
/* Writes `state` and releases the lock, also if the writing fails. */
bool state_file_commit(StateFile *file, const FleetState *state, GError **error);
/* Releases the lock, and leaves the state as it was. */
void state_file_unlock(StateFile *file);

/* Reads the state without the lock. That is safe, since a writer replaces the file in one step. */
FleetState *state_file_read(const char *folder, GError **error);
/* Is any task at work in this folder? */
bool state_file_is_in_use(const char *folder);
