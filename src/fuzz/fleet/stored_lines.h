/* Finds the lines that a fleet's stored inputs run. Writes nothing there. */
#pragma once

#include "fuzz/exec/line_coverage.h"

/* Runs them on the targets of the fleet's latest call. Fails unless each of those can be traced. */
bool stored_lines_trace(const char *folder, LineCoverage *coverage, GPtrArray *warnings,
                        GError **error);
