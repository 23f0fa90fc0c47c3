/* Runs a target with probes on saved inputs, each in a process of its own with a time limit. */
#pragma once

#include "fuzz/exec/probe_map.h"
#include "fuzz/fuzzers/invocation.h"

typedef struct ProbeRunner ProbeRunner;

typedef enum {
    TRACE_RUNNING,
    TRACE_ENDED,
    TRACE_TIMED_OUT
} TraceEnd;

/* Takes over `invocation`. */
ProbeRunner *probe_runner_new(Invocation *invocation, const char *scratch, double limit_s,
                              GError **error);
void probe_runner_free(ProbeRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeRunner, probe_runner_free)

/* Begin an input, then poll until `end` is no longer TRACE_RUNNING. Neither of these waits. */
bool probe_runner_begin(ProbeRunner *runner, const GString *input, GError **error);
bool probe_runner_poll(ProbeRunner *runner, TraceEnd *end, GError **error);
/* Begins an input and waits for its end. */
bool probe_runner_run(ProbeRunner *runner, const GString *input, TraceEnd *end, GError **error);

/* The probes that the last input reached. */
const CoverageMap *probe_runner_coverage(ProbeRunner *runner);
