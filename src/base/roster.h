/* Tells which processes are at work in a shared folder, on one host or on several. Each holds a
 * lock on one byte of a file, its seat, which is free again when the process ends, however it does.
 * The bytes before the first seat serve as mutexes. None of these functions waits. */
#pragma once

#include "base/error.h"

typedef struct Roster Roster;

/* Makes the file and its folder. */
Roster *roster_open(const char *path, size_t mutexes, GError **error);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

bool roster_try_lock(Roster *roster, size_t mutex);
void roster_unlock(Roster *roster, size_t mutex);

/* Takes the lowest free seat, and returns its number, counted from 1. */
size_t roster_join(Roster *roster);
void roster_leave(Roster *roster);

/* These two see only other processes, never the caller. */
bool roster_has_seat(const Roster *roster, size_t seat);
bool roster_has_others(const Roster *roster);

/* Does anyone hold a seat or a mutex in this file? Writes nothing. */
bool roster_is_in_use(const char *path);
