/* Finds the functions that inputs reach in a binary without probes, by running them under
 * breakpoints. It tells whether a function was reached, not how often. */
#pragma once

#include "fuzz/exec/probe_runner.h"

typedef struct Tracer Tracer;

/* Takes over `invocation`. The target's functions are added to `functions`, where each counts
 * 1 input once it is reached. */
Tracer *tracer_new(Invocation *invocation, const char *scratch, double limit_s,
                   CoverageMap *functions);
void tracer_free(Tracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracer, tracer_free)

/* Runs an input to its end. One that `is_crash` gets a process to itself. Fails when this
 * target cannot be traced, and the error says what is missing and how to get it. */
bool tracer_run(Tracer *tracer, const GString *input, bool is_crash, TraceEnd *end, GError **error);
