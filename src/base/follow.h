/* Reads the lines that another process appends to a file. */
#pragma once

#include "base/error.h"

typedef struct Follower Follower;

/* The file need not exist yet. Reading starts at `offset`. */
Follower *follower_new(const char *path, gint64 offset);
void follower_free(Follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_free)

/* The next whole line without its end, valid until the next call; NULL when there is none for now.
 * A file that is deleted is still read to its end, and then its successor under that name. */
const char *follower_line(Follower *follower);
