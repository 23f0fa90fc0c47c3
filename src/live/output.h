/* Copies a command's output into a log of bounded size, and hands what it announces to the
 * collector. It lives as long as its keeper's process. */
#pragma once

#include "triage/collector.h"

typedef struct Output Output;

/* `pipe` does not block, and may be -1. */
Output *output_new(int pipe, const char *log_path, Collector *collector, GError **error);
/* Does a link in /proc/PID/fd name the pipe? */
bool output_is_pipe(const Output *output, const char *link);
/* Listens to a further log, from `offset` on. */
void output_follow(Output *output, const char *path, gint64 offset);

/* Reads a limited amount. */
bool output_read(Output *output, GError **error);
/* Reads the rest. After a command that `has_failed`, a last report counts even without an input. */
bool output_finish(Output *output, bool has_failed, GError **error);
