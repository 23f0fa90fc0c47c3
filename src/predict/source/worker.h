/* Runs libclang in worker processes, because some inputs kill it despite its crash recovery. */
#pragma once

#include "base/process.h"
#include "predict/source/unit.h"

/* A command that parses source passes control to worker_serve when this is its first argument. */
#define WORKER_ARGUMENT "--parse-worker"

/* Answers requests on standard input until it closes; returns the exit status. */
int worker_serve(void);

/* Parses `unit` in `worker`, starting it if need be. After a failure the worker is stopped. */
GVariant *worker_parse(Child *worker, const char *root, const char *scratch, const Unit *unit,
                       double limit_s, GError **error);
