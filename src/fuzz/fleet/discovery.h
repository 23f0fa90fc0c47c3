/* Finds a fleet's targets among the paths that the user names. */
#pragma once

#include "fuzz/fleet/target.h"

/* A list of Target, sorted by name: these binaries, and the fuzz targets in these folders. A file
 * whose name is in the set `earlier` was a target once, and so is one now, however broken. */
GPtrArray *targets_find(const GPtrArray *paths, GHashTable *earlier, GPtrArray *warnings,
                        GError **error);
