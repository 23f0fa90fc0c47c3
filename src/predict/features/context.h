/* What a function's place in its project says about it: a fuzzer finds bugs where input flows.
 * These features are our own, not Green Fuzzing's. catalogue.c defines each. */
#pragma once

#include "program/call_graph.h"

typedef enum {
    CONTEXT_ADDRESS_TAKEN,
    CONTEXT_ANCESTORS,
    CONTEXT_HARNESS_FLOW,
    CONTEXT_READER_FLOW,
    CONTEXT_WRITER_FLOW,
    CONTEXT_CODE_FLOW,
    CONTEXT_READERS_BELOW,
    CONTEXT_STRINGS_BELOW,
    CONTEXT_FILE_ORDERINGS,
    CONTEXT_FILE_READERS,
    CONTEXT_FILE_CALLING_FILES,
    CONTEXT_WRITER_PATH,
    CONTEXT_PLATFORM_PATH,
    CONTEXT_RECURSIVE,
    CONTEXT_CALLEE_POINTER_STEPS,
    CONTEXT_CALLER_STRINGS,
    CONTEXT_FOLDER_READER_FLOW,
    N_CONTEXTS
} Context;

/* Returns a new array of values by Context, then by function, rounded to two decimals. `functions`
 * is sorted. `harness_depths` is 0 at each harness, or NULL without one. */
double *context_measure(const GPtrArray *functions, const CallGraph *graph,
                        const int *harness_depths);
