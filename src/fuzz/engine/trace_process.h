/* The code that runs inside a trace worker's process; see trace_worker.h. */
#pragma once

#include "program/coverage_map.h"

#define TRACE_RESULTS_SUFFIX ".surveyed"
#define TRACE_DONE "done"

typedef struct {
    const char *campaign, *scratch;
    const char *fuzzer_list; /* a path */
    /* The path of a file that gets a line for each function when it is first seen, another when it
     * is reached, and one for each input that was run. */
    char *results;
    gint64 start_ns; /* crashes that were saved earlier are of other runs */
} TraceOptions;

/* Answers each message with TRACE_DONE once it has caught up, or with an error. `options` are
 * TraceOptions. */
void trace_process_serve(int channel, void *options);
/* Adds a function's line of the results to `functions`, and passes over any other line. */
void trace_parse_result(CoverageMap *functions, const char *line);
