/* fleet.json, the state that all processes of a fleet share, on one host or on several. Locks on
 * the bytes of a second file give one process at a time the state, and show which processes are
 * alive. */
#pragma once

#include "base/json.h"

#define FLEET_STATE_FILE "fleet.json"

typedef struct StateFile StateFile;

StateFile *state_file_open(const char *folder, GError **error);
void state_file_free(StateFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateFile, state_file_free)

/* Waits for the lock, and returns the state. After a failure the lock is not held. */
json_t *state_file_lock(StateFile *file, GError **error);
/* Writes `state` and releases the lock, also if the writing fails. */
bool state_file_commit(StateFile *file, const json_t *state, GError **error);
/* Releases the lock, and leaves the state as it was. */
void state_file_unlock(StateFile *file);
/* Reads the state without the lock. That is safe, since a writer replaces the file in one step. */
json_t *state_file_read(const char *folder, GError **error);

/* Marks this process as alive under the lowest free number, and returns that. The number is free
 * again when the process ends, however it does. */
size_t state_file_register(StateFile *file);
void state_file_unregister(StateFile *file);
/* These two see only other processes, never the caller. */
bool state_file_is_registered(const StateFile *file, size_t process_number);
bool state_file_has_others(const StateFile *file);
