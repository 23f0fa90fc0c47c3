/* Copies a command's output into a log of bounded size, and hands the artifacts that it announces
 * to the collector. It lives as long as its watchdog's process. */
#pragma once

#include "fuzz/bugs/collector.h"

typedef struct CommandLog CommandLog;

/* `pipe` does not block, and may be -1. */
CommandLog *command_log_new(int pipe, const char *path, Collector *collector, GError **error);
/* Does a link in /proc/PID/fd name the pipe? */
bool command_log_is_pipe(const CommandLog *log, const char *link);
/* Listens to a further log, from `offset` on. */
void command_log_follow(CommandLog *log, const char *path, gint64 offset);

/* Reads a limited amount, so that a talkative command cannot hold the watchdog up. */
bool command_log_read(CommandLog *log, GError **error);
/* Reads the rest. After a command that `has_failed`, a last report counts even without an input. */
bool command_log_finish(CommandLog *log, bool has_failed, GError **error);
