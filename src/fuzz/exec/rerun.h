/* Runs a target once on an input that failed, in a process of its own. */
#pragma once

#include "fuzz/fuzzers/invocation.h"

typedef enum {
    RERUN_CLEAN,
    RERUN_CRASHED,
    RERUN_NOT_STARTED, /* `report` then says why */
    RERUN_TIMED_OUT
} RerunEnd;

/* `report` is set for a crash, and is not symbolized. Without a sanitizer's report it is the stack
 * at the fatal signal. */
RerunEnd rerun_input(const Invocation *invocation, const GString *input, const char *scratch,
                     double limit_s, char **report);
