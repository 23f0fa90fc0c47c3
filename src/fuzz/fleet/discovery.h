/* Finds a fleet's targets among the paths that the user names. */
#pragma once

#include "fuzz/fleet/target.h"

/* A list of Target, sorted by name: these binaries, and the fuzz targets in these folders.
 * `earlier` has the KeptTarget of each that the fleet has had. A file that was a target once is
 * one now, however broken. */
GPtrArray *targets_find(const GPtrArray *paths, const GPtrArray *earlier, GPtrArray *warnings,
                        GError **error);

/* The same for the paths of --base, which hold older builds of `targets`. A lone binary stands for
 * a lone target, whatever its name. */
GPtrArray *targets_find_base(GStrv paths, const GPtrArray *targets, GPtrArray *warnings,
                             GError **error);

/* NULL when there is none. */
const Target *targets_named(const GPtrArray *targets, const char *name);
