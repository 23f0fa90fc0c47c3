/* The code that runs inside a trace worker's process; see trace_worker.h. */
#pragma once

#include "fuzz/engine/trace_results.h"

#define TRACE_DONE "done"

typedef struct {
    const char *campaign, *scratch;
    const char *fuzzer_list; /* a path */
    char *results;           /* the same */
    gint64 start_ns;         /* crashes that were saved earlier are of other runs */
} TraceOptions;

/* Answers each message with TRACE_DONE once it has caught up, or with an error. `options` are
 * TraceOptions. */
void trace_process_serve(int channel, void *options);
