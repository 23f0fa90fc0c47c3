/* Gathers the ids of earlier campaigns' bugs, which are not new, in a string map. */
#pragma once

#include "fuzz/bugs/ledger.h"

void known_add_ledger(GHashTable *known, const Ledger *ledger);
/* Adds the bugs of every campaign at or below `path`, except that in the folder `own`, which may be
 * NULL. Counts the campaigns that it saw. */
bool known_add_campaigns(GHashTable *known, const char *path, const char *own, size_t *count,
                         GError **error);
/* The same for a path that the user named, in which there must be some. */
bool known_add_named(GHashTable *known, const char *path, const char *own, GPtrArray *warnings,
                     GError **error);
