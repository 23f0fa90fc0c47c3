/* Adds the seeds that lie beside a target to its corpus. */
#pragma once

#include "base/error.h"

/* Adds TARGET_seed_corpus.zip, unless that is as it was last time, and the folder
 * TARGET_seed_corpus. `folder` is the target's own in the fleet. Sets `has_added` if any was new.
 */
bool seeds_add(const char *target, const char *folder, bool *has_added, GPtrArray *warnings,
               GError **error);

/* Of their names and sizes. */
char *seeds_digest(const char *target);
