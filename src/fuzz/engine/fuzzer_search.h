/* Finds the fuzzers among a command's processes, and tells the collector of them. */
#pragma once

#include "fuzz/engine/command_log.h"

typedef struct FuzzerSearch FuzzerSearch;

/* Each fuzzer is also appended to `found_path`, unless that is NULL. */
FuzzerSearch *fuzzer_search_new(Collector *collector, CommandLog *log, const char *found_path);
/* Adds the one that the command itself names, since it can end before it is seen. */
bool fuzzer_search_command(FuzzerSearch *search, const FuzzCommand *command, GError **error);
/* Parents must come before their children. A fuzzer's own workers are passed over. */
bool fuzzer_search_processes(FuzzerSearch *search, const GArray *pids, GError **error);
