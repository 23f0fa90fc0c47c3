/* Joins records of coverage to the rows of a table. */
#pragma once

#include "predict/advice/facts.h"

typedef struct {
    size_t reached;    /* the distinct functions that the record shows as run */
    size_t matched;    /* those of them that the table has */
    bool counts_files; /* the two count files instead, since the record has only lines */
} CoverageMatch;

/* Sets `is_reached` for the rows that `path` shows as run. Fails when it fits no row. */
bool coverage_join(const Facts *facts, const char *path, bool *is_reached, CoverageMatch *match,
                   GPtrArray *warnings, GError **error);
