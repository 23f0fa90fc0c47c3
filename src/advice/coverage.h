/* Joins records of coverage to the rows of a table. */
#pragma once

#include "advice/facts.h"

typedef struct {
    size_t reached, matched; /* distinct functions: in the record, and of those in the table */
    bool counts_files;       /* in place of functions, when the record has only lines */
} CoverageMatch;

/* Sets `is_reached` for the rows that `path` shows as run. Fails when it fits no row. */
bool coverage_join(const Facts *facts, const char *path, bool *is_reached, CoverageMatch *match,
                   GPtrArray *warnings, GError **error);
