/* Starts and asks the trace worker, a process that measures the function coverage of targets
 * without probes. At each request it reruns the new corpus entries and crashes under breakpoints.
 */
#pragma once

#include "base/memory_file.h"
#include "program/coverage_map.h"

typedef struct TraceWorker TraceWorker;

/* It works for the fuzzers that the watchdog lists, and whose targets have no probes. */
TraceWorker *trace_worker_new(const char *campaign, const char *instance, const char *scratch,
                              const MemoryFile *fuzzer_list);
void trace_worker_free(TraceWorker *worker);

/* Neither of these waits. */
void trace_worker_ask(TraceWorker *worker);
/* Adds what it has found to `functions`. Returns whether all that it was asked is answered. */
bool trace_worker_poll(TraceWorker *worker, CoverageMap *functions);

/* Why it has given up, and what would help; or NULL. */
const char *trace_worker_failure(const TraceWorker *worker);
