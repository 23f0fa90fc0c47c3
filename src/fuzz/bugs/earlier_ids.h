/* A bug is named after its key, but keeps its id when the grouping changes. So a campaign lists the
 * bugs of its archived builds whose id is not their key, and a new record calls them the same. */
#pragma once

#include "crash/bug_store.h"

/* A string map from keys to ids. It is empty when the campaign has no list. */
GHashTable *earlier_ids_read(const char *campaign);
void earlier_ids_add(GHashTable *ids, const BugStore *store);
bool earlier_ids_write(GHashTable *ids, const char *campaign, GError **error);
