/* Finds the fuzzers among a command's processes, and tells the collector of them. */
#pragma once

#include "live/output.h"

typedef struct Search Search;

/* Each fuzzer is also appended to `found_path`, unless that is NULL. */
Search *search_new(Collector *collector, Output *output, const char *found_path);
/* Adds the one that the command itself names, since it can end before it is seen. */
bool search_command(Search *search, const char *const *command, GStrv environment, GError **error);
/* Parents must come before their children. A fuzzer's own workers are passed over. */
bool search_among(Search *search, const GArray *pids, GError **error);
