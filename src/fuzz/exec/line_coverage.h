/* Which source lines and functions some inputs run, in any binaries that have line tables. */
#pragma once

#include "fuzz/exec/breakpoints.h"

typedef struct {
    CoverageMap *functions;
    GHashTable *files; /* a path -> a GTree from a line's number to its Probe */
} LineCoverage;

LineCoverage *line_coverage_new(void);
void line_coverage_free(LineCoverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineCoverage, line_coverage_free)

/* For a tracer. A line that has run in one binary gets no breakpoint in the next. */
Breakpoints *line_coverage_breakpoints(LineCoverage *coverage);

void line_coverage_count(const LineCoverage *coverage, size_t *lines, size_t *lines_run);
/* A tracefile as geninfo(1) defines it. */
GString *line_coverage_lcov(const LineCoverage *coverage);
