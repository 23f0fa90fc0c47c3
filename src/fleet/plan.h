/* Gives a worker its next job. The jobs under way are in the state, by the worker's seat. */
#pragma once

#include "fleet/board.h"
#include "fleet/fleet.h"

typedef enum {
    JOB_NONE, /* the call is over for this worker */
    JOB_WAIT,
    JOB_REVIEW,
    JOB_TURN
} JobKind;

typedef struct {
    JobKind kind;
    const Harness *harness;
    size_t slot; /* tells it from other instances on the same target */
    TurnReason ground;
    double turn_s;
    double longest_s; /* to which a turn may grow while the fuzzer loads its corpus */
} Job;

extern const char *const ground_names[N_TURN_REASONS];

/* Replaces the job of this seat. */
Job plan_next_job(json_t *state, const Fleet *fleet, const Board *board, size_t seat);
/* The seat keeps its slot, and needs no more time. */
void plan_note_stopping(json_t *state, size_t seat);
void plan_drop_job(json_t *state, size_t seat);
SharingTarget plan_claimant(const json_t *state, const char *name);
