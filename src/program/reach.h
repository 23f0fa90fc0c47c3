/* The one join of risk with coverage: how far fuzzing has reached each row of a table. */
#pragma once

#include "program/coverage_map.h"
#include "program/predictions.h"

typedef enum {
    REACH_ABSENT, /* in no binary */
    REACH_MISSED,
    REACH_RUN
} Reach;

/* Raises the Reach of one function's row. False when the index has no row for it. */
bool reach_raise(const FunctionIndex *index, const char *file, const char *function, unsigned line,
                 bool has_run, Reach *rows);
/* Raises each row's Reach by these functions (probe->inputs > 0 is run). Returns how many functions
 * that ran matched a row. The harness does not count, since every project has one of that name. */
size_t reach_join(const FunctionIndex *index, const CoverageMap *functions, Reach *rows);

/* guint32 rows that have not run, riskiest first, at most `most`; with `flagged_only` only flagged
 * rows. An unknown probability counts as 0. */
GArray *reach_riskiest_missed(const SubjectPredictions *predictions, const Reach *rows,
                              bool flagged_only, size_t most);
