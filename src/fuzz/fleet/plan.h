/* Gives a worker its next job. Those under way are in "call.jobs" of the state, each under the
 * process number of its worker. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state_file.h"

typedef enum {
    JOB_NONE,    /* the call is over for this worker */
    JOB_WAIT,    /* for the jobs of other workers */
    JOB_PREPARE, /* a target, before any is fuzzed */
    JOB_TURN     /* of fuzzing */
} JobKind;

typedef struct {
    JobKind kind;
    const Harness *harness; /* NULL for JOB_NONE and JOB_WAIT */
    size_t slot;            /* tells it from other instances on the same target */
    TurnReason reason;
    double turn_s;
    double longest_s; /* to which a turn may grow while the fuzzer loads its corpus */
} Job;

/* Replaces the job of this worker. */
Job plan_next_job(json_t *state, const Fleet *fleet, const StateFile *state_file,
                  size_t process_number);
/* Makes the worker's turn a little longer, and reserves that time. False when the turn may grow no
 * more, or the budget has no time left that other turns have not reserved. */
bool plan_extend_turn(json_t *state, const Fleet *fleet, size_t process_number, Job *job);
/* While it stops its fuzzer, the worker keeps its slot, but no time is reserved for it. */
void plan_note_stopping(json_t *state, size_t process_number);
void plan_drop_job(json_t *state, size_t process_number);

/* A target as the sharing policy sees it, without its turns under way. */
SharingTarget plan_sharing_target(const json_t *state, const char *name);
