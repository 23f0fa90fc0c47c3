/* Tells which build a campaign's record is of, by the digests of its targets and libraries in
 * binaries.csv. */
#pragma once

#include "program/coverage_map.h"

/* An update of the system's libraries is no new build. */
bool build_is_system_library(const char *path);

/* Adds a set of binaries to the table, except the system's libraries and those listed already. */
bool build_note(const char *folder, GHashTable *paths, GError **error);

/* Warns of each binary in the set that has probes of which `run` knows nothing. */
void build_check_probes(GHashTable *paths, const CoverageMap *run, GPtrArray *warnings);

/* Is the file at this path listed, with another digest than it has now? */
bool build_was_replaced(const char *folder, const char *binary);
/* Sets `changed` to the path of a binary that is not the one recorded, or to NULL. `target` is NULL
 * when the command does not show it. */
bool build_compare(const char *folder, const char *target, char **changed, GError **error);
