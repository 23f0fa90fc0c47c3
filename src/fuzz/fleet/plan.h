/* Gives a worker its next job. All targets are prepared, then their stored inputs run, then the
 * focus is followed through those, and only then is any fuzzed. Last, the inputs of bugs are
 * shrunk. A worker is known by its seat. */
#pragma once

#include "fuzz/fleet/job.h"

/* The job that would replace this worker's. */
Job plan_next_job(const FleetState *state, const Fleet *fleet, size_t seat);
/* Replaces the worker's job, and reserves its time. */
void plan_assign(FleetState *state, size_t seat, const Job *job);

/* Makes the worker's turn a little longer. False when it may grow no more, or the budget has no
 * time left that other turns have not reserved. While nothing has been fuzzed, it may exceed both a
 * little. */
bool plan_extend_turn(FleetState *state, const Fleet *fleet, size_t seat, Job *job);
/* While it stops its fuzzer, the worker keeps its slot, but no time is reserved for it. */
void plan_note_stopping(FleetState *state, size_t seat);

/* How long a worker may run on after its turn. */
double plan_overrun_s(const FleetState *state, const Fleet *fleet, size_t seat);
