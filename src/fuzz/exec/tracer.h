/* Finds the functions and lines that inputs reach in any binary, by running them under breakpoints.
 * It tells whether one was reached, not how often. */
#pragma once

#include "fuzz/exec/breakpoints.h"
#include "fuzz/exec/probe_runner.h"

typedef struct Tracer Tracer;

/* Takes over `invocation` and `breakpoints`, whose probes count 1 input once they are reached. */
Tracer *tracer_new(Invocation *invocation, const char *scratch, double limit_s,
                   Breakpoints *breakpoints);
void tracer_free(Tracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracer, tracer_free)

/* Runs an input to its end. One that `is_crash` gets a process to itself. Fails when this
 * target cannot be traced, and the error says what is missing and how to get it. */
bool tracer_run(Tracer *tracer, const GString *input, bool is_crash, TraceEnd *end, GError **error);

/* Will the next input go to a harness that has run one before? */
bool tracer_is_in_harness(const Tracer *tracer);

void tracer_set_limit(Tracer *tracer, double limit_s);
