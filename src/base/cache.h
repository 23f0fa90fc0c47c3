/* A cache on disk, of results that stay valid while the files they were made from are unchanged.
 * Safe to use from several threads. A NULL cache holds nothing. */
#pragma once

#include "base/error.h"

typedef struct Cache Cache;

/* `scratch` is a folder whose name changes from run to run; entries do not depend on the name.
 * A change to the list of `project_files` outdates the entries that read a file of the same name,
 * since a new header can hide an old one. */
Cache *cache_new(const char *folder, const char *scratch, const GPtrArray *project_files);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* `slot` names the entry, and a new value replaces the old. `recipe` is a list of strings that
 * must be the same too, such as flags. `type` is the value's GVariant type. NULL on a miss. */
GVariant *cache_get(Cache *cache, const char *slot, const GPtrArray *recipe, const char *type);
/* `inputs` are the absolute paths that the value was made from; they need not exist.
 * A folder stands for the names of its headers. */
void cache_put(Cache *cache, const char *slot, const GPtrArray *recipe, const char *const *inputs,
               GVariant *value);
