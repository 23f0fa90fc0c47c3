/* The code that runs inside a watchdog's process; see watchdog.h. */
#pragma once

#include "base/memory_file.h"
#include "base/scratch.h"
#include "fuzz/fuzzers/fuzzer.h"

typedef struct {
    const char *campaign, *instance;
    const Scratch *scratch;
    const MemoryFile *fuzzer_list; /* gets the fuzzer_to_text of each fuzzer that is seen */
    FuzzCommand command;
    const char *marker; /* a NAME=VALUE of the command's environment that no other run has */
} WatchdogOptions;

/* Where an instance's command writes. */
char *watchdog_log_path(const char *campaign, const char *instance);

/* Runs the command until it ends or `stop_pipe` closes. It writes into a pipe, whose ends are
 * `command_output` and `output`. */
bool watchdog_process_run(const WatchdogOptions *options, int output, int command_output,
                          int stop_pipe, int *status, GError **error);
/* Stops what a killed watchdog left, and saves its artifacts. `output` is -1 and `session` 0 when
 * they are not known. */
bool watchdog_process_inherit(const WatchdogOptions *options, int output, GPid session,
                              GError **error);
