/* Finds vendored code by its licence files. A folder with a licence of its own is either someone
 * else's code, or a part of the project that carries one. */
#pragma once

#include "base/error.h"

/* The set of folders that are someone else's. `code` lists the sources and headers in question. */
GHashTable *licensed_find_foreign(const char *root, const GPtrArray *files, const GPtrArray *code);
