/* A folder with a licence file is someone else's code, or a part of the project that carries one.
 */
#pragma once

#include "base/error.h"

/* The set of those that are someone else's. `code` lists the sources and headers in question. */
GHashTable *licensed_find_foreign(const char *root, const GPtrArray *files, const GPtrArray *code);
