/* The lines of the files in which tracing leaves its results for a campaign. A function gets one
 * when it is first seen and another when it is reached, and each input that has run gets one. */
#pragma once

#include "program/coverage_map.h"

#define TRACE_RESULTS_SUFFIX ".surveyed"

void trace_result_put_function(GString *lines, const Probe *function);
/* `target` is the path of the binary. */
void trace_result_put_input(GString *lines, const GString *input, const char *target);

/* Adds a function's line to `functions`, and passes over any other line. */
void trace_result_read_function(CoverageMap *functions, const char *line);
/* The input's digest, if the line is that of an input of this target; else NULL. */
char *trace_result_read_input(const char *line, const char *target);
