/* A process that reproduces findings one at a time, so that a slow replay holds nothing up. */
#pragma once

#include "fuzz/bugs/finding.h"

typedef struct ReplayWorker ReplayWorker;

ReplayWorker *replay_worker_new(const char *campaign, const char *instance, const char *scratch);
/* Ends a replay that is under way; its finding stays pending. */
void replay_worker_free(ReplayWorker *worker);

/* The outcome goes into the instance's journal. */
bool replay_worker_begin(ReplayWorker *worker, const Finding *finding, const GPtrArray *fuzzers,
                         GError **error);
bool replay_worker_poll(ReplayWorker *worker, bool *is_busy, GError **error);
