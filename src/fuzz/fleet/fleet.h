/* Runs a fleet: many fuzz targets under one CPU budget. A task is one `vpfuzz fleet` with its
 * worker processes; all tasks that share the budget make up one call. */
#pragma once

#include "base/json.h"
#include "fuzz/fleet/target.h"
#include "program/changes.h"
#include "stopping/forecast/sharing.h"

#define FLEET_TARGETS_FOLDER "targets"
#define FLEET_BUGS_FOLDER "bugs"

typedef struct {
    const char *folder; /* absolute */
    const GPtrArray *harnesses;
    double budget_s;
    Sharing sharing;
    size_t jobs;
    const GArray *changes; /* ChangedFunction; NULL unless a change is fuzzed */
    const char *diff;      /* as typed; or NULL */
    const char *call;      /* tasks that give the same name share one budget; may be NULL */

    void (*on_progress)(const char *text); /* may be NULL */
} Fleet;

const Harness *fleet_harness(const Fleet *fleet, size_t index);
char *fleet_target_folder(const Fleet *fleet, const char *name);

/* Spends the budget, together with any other task that was started alike. Returns the state as this
 * task left it, with "interrupted", "others_go_on" and any "failure" in its "call". SIGINT and
 * SIGTERM end it early. */
json_t *fleet_run(const Fleet *fleet, GPtrArray *warnings, GError **error);
