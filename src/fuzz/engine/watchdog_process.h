/* The code that runs inside a watchdog's process; see watchdog.h. */
#pragma once

#include "fuzz/engine/watchdog.h"

/* Runs the command until it ends or `stop_pipe` closes. It writes into a pipe, whose ends are
 * `command_output` and `output`. */
bool watchdog_process_run(const WatchdogOptions *options, int output, int command_output,
                          int stop_pipe, int *status, GError **error);
/* Stops what a killed watchdog left, and saves its artifacts. `output` is -1 and `session` 0 when
 * they are not known. */
bool watchdog_process_inherit(const WatchdogOptions *options, int output, GPid session,
                              GError **error);
