/* A loop whose iterations are shared among threads. */
#pragma once

#include <stddef.h>

/* The cores that this process may run on. A container or a batch system can allow only some. */
size_t parallel_cores(void);

/* `worker` is below `jobs`, and no two calls with the same `worker` overlap. */
typedef void (*ParallelTask)(size_t index, size_t worker, void *data);

/* Runs `task` for each index below `count` on up to `jobs` threads, the caller's among them.
 * A loop that takes long shows its `label` and progress. */
void parallel_for(const char *label, size_t count, size_t jobs, ParallelTask task, void *data);
