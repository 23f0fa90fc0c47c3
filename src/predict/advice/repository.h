/* Finds a table's files in a git repository, of which the project may be any folder. */
#pragma once

#include "predict/advice/facts.h"

/* Maps each of the table's files to its path from the repository's root. */
GHashTable *repository_paths(const Facts *facts, const char *folder, GError **error);

/* For each row: does the range change that function? `unmatched` gets the changed functions that
 * have no row. */
bool *repository_changes(const Facts *facts, const char *folder, const char *range,
                         GPtrArray *unmatched, GError **error);
