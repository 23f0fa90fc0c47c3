/* A process that reproduces artifacts one at a time, so that a slow rerun holds nothing up. */
#pragma once

#include "fuzz/bugs/artifact.h"

typedef struct RerunWorker RerunWorker;

RerunWorker *rerun_worker_new(const char *campaign, const char *instance, const char *scratch,
                              GError **error);
/* Ends a rerun that is under way; its artifact stays pending. */
void rerun_worker_free(RerunWorker *worker);

/* The outcome goes into the instance's journal. */
bool rerun_worker_begin(RerunWorker *worker, const Artifact *artifact, const GPtrArray *fuzzers,
                        GError **error);
bool rerun_worker_poll(RerunWorker *worker, bool *is_busy, GError **error);
