/* Gets the stack of a crash that no sanitizer unwound, by running its input again under ptrace. */
#pragma once

#include "fuzz/fuzzers/invocation.h"

typedef struct {
    const Invocation *invocation;
    const char *input_path;
    double limit_s;
} SignalRun;

/* A report of ours for a process that this signal ended, after the last of its `output`. */
char *signal_report_new(const SignalRun *run, int signal, const GString *output);
/* A copy of a sanitizer's report, with a stack if it lacks one that can be had. */
char *signal_report_complete(const SignalRun *run, const char *report);
