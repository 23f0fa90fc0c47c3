/* A child that runs under ptrace, with all its threads. */
#pragma once

#include "base/process.h"

typedef struct {
    Child child;
    bool follows_forks; /* traces the processes that it starts too, and reports each exec */
    GPid thread;        /* the one that is stopped */
    int signal;         /* the one that stopped it */
    int status;         /* the wait status, once the child has ended */
} Tracee;

typedef enum {
    TRACEE_SIGNALLED,
    TRACEE_EXECUTED,
    TRACEE_ENDED,
    TRACEE_TIMED_OUT
} TraceeEvent;

/* Leaves it stopped at its first instruction. Set `child.prepare` first, and let that send the
 * output elsewhere, since nobody reads the pipe. */
bool tracee_start(Tracee *tracee, const char *const *argv, const char *folder, GStrv environment,
                  GError **error);
/* Resumes the stopped thread and delivers `signal` to it, unless that is 0.
 * Returns at the next event in any thread. */
TraceeEvent tracee_run(Tracee *tracee, int signal, gint64 deadline);
/* Kills it and what it started. */
void tracee_stop(Tracee *tracee);
