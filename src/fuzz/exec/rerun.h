/* Runs a target on given inputs, in a process of its own, and tells how that ended. */
#pragma once

#include "fuzz/fuzzers/invocation.h"

/* What OSS-Fuzz allows one input, and a target to start. */
#define RERUN_USUAL_LIMIT_S 25
#define RERUN_USUAL_START_S 30

/* Only a run that is known to have ended normally is clean. The last four are inconclusive. */
typedef enum {
    RERUN_CLEAN,
    RERUN_CRASHED,
    RERUN_TIMED_OUT,
    RERUN_OUT_OF_MEMORY,
    RERUN_NOT_STARTED,
    RERUN_CUT_SHORT /* by an interrupt, by a signal from outside, or by a harness that exits */
} RerunEnd;

typedef struct {
    const char *scratch; /* a folder that nothing else writes */
    double limit_s;      /* for each input */
    double start_s;      /* what it may take beyond that to come to the first */
    bool is_known_to_start;
    bool ends_at_interrupt;
    double later_s;  /* after which an input other than the first cuts it short; 0 for never */
    gint64 deadline; /* that cuts it short too; 0 for none */
    /* Unless NULL, gets the time that each input took. That of a fast one may go to a neighbour. */
    double *seconds;
} RerunOptions;

typedef struct {
    RerunEnd end;
    size_t last; /* the input that `end` speaks of; those before it ran clean */
    bool has_started;
    bool has_read; /* it was seen to open or read an input */
    bool was_killed;
    /* Not symbolized. Without a sanitizer's report it has the stack at the fatal signal. For a run
     * that did not start or was cut short, it says why. May be NULL. */
    char *report;
} Rerun;

void rerun_clear(Rerun *rerun);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rerun, rerun_clear)

/* `count` is 1 unless the invocation `takes_many`. */
Rerun rerun_inputs(const Invocation *invocation, const GString *const *inputs, size_t count,
                   const RerunOptions *options);
