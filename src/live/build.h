/* Which build a campaign's record is of. binaries.csv has a digest of each target and library. */
#pragma once

#include "program/coverage_map.h"

/* Adds those of a set of paths that are not the system's, and not listed yet. */
bool build_note(const char *folder, GHashTable *paths, GError **error);

/* Warns of each of those that has probes, none of which has counted in `run`. */
void build_check_probes(GHashTable *paths, const CoverageMap *run, GPtrArray *warnings);

/* Is the file at this path listed, with another digest than it has now? */
bool build_was_replaced(const char *folder, const char *binary);
/* Sets `changed` to the path of a binary that is not the one recorded, or to NULL. `target` is NULL
 * when the command does not show it. `recorded` has the functions of the record. */
bool build_compare(const char *folder, const char *target, const CoverageMap *recorded,
                   char **changed, GError **error);
