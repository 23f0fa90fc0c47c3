#include "fuzz/binary/tracee.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_WAIT_US 100000
#define STATUS_CANNOT_TRACE 127

static void ask_to_be_traced(void *data)
{
    const Child *wanted = data;
    if (wanted->prepare)
        wanted->prepare(wanted->prepare_data);

    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(STATUS_CANNOT_TRACE);
}

bool tracee_start(Tracee *tracee, const char *const *argv, const char *folder, GStrv environment,
                  GError **error)
{
    /* The caller's `prepare` is wrapped for the start, and then put back. */
    Child wanted = tracee->child;
    tracee->child = (Child){.prepare = ask_to_be_traced, .prepare_data = &wanted};
    bool is_started = child_start(&tracee->child, argv, folder, environment, error);
    tracee->child.prepare = wanted.prepare;
    tracee->child.prepare_data = wanted.prepare_data;
    if (!is_started)
        return false;

    int status;
    tracee->thread = tracee->child.pid;
    if (waitpid(tracee->thread, &status, 0) < 0 || !WIFSTOPPED(status)) {
        tracee_stop(tracee);
        return fail(error,
                    "%s: cannot be traced, since ptrace is forbidden here; allow it (in Docker, "
                    "--cap-add SYS_PTRACE), or build with CC=\"vpfuzz cc COMPILER\"",
                    argv[0]);
    }

    long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    if (tracee->follows_forks)
        options |= PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    ptrace(PTRACE_SETOPTIONS, tracee->thread, NULL, options);
    return true;
}

/* The next thread that stops or ends; 0 once the deadline has passed, and -1 when none is left. */
static GPid wait_for_thread(GPid group, int *status, gint64 deadline)
{
    sigset_t child_signal, before;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &before);

    GPid thread = 0;
    while (true) {
        gint64 left_us = deadline - g_get_monotonic_time();
        if (left_us <= 0)
            break;

        thread = waitpid(-group, status, WNOHANG | __WALL);
        if (thread)
            break;

        struct timespec timeout = {.tv_nsec = 1000 * MIN(left_us, LONGEST_WAIT_US)};
        sigtimedwait(&child_signal, NULL, &timeout);
    }

    sigprocmask(SIG_SETMASK, &before, NULL);
    return thread;
}

/* The PTRACE_EVENT that a wait status reports, or 0. */
static int ptrace_event(int status)
{
    return status >> 16;
}

TraceeEvent tracee_run(Tracee *tracee, int signal, gint64 deadline)
{
    ptrace(PTRACE_CONT, tracee->thread, NULL, signal);

    int status = 0;
    while (true) {
        GPid thread = wait_for_thread(tracee->child.pid, &status, deadline);
        if (thread == 0)
            return TRACEE_TIMED_OUT;
        if (thread < 0 || (thread == tracee->child.pid && !WIFSTOPPED(status))) {
            tracee->status = status;
            return TRACEE_ENDED;
        }
        if (!WIFSTOPPED(status))
            continue;

        if (tracee->follows_forks && ptrace_event(status) == PTRACE_EVENT_EXEC) {
            tracee->thread = thread;
            return TRACEE_EXECUTED;
        }

        /* A new thread starts with SIGSTOP, and its parent reports it as an event. */
        if (ptrace_event(status) || WSTOPSIG(status) == SIGSTOP) {
            ptrace(PTRACE_CONT, thread, NULL, 0);
            continue;
        }

        tracee->thread = thread;
        tracee->signal = WSTOPSIG(status);
        return TRACEE_SIGNALLED;
    }
}

void tracee_stop(Tracee *tracee)
{
    if (!tracee->child.pid)
        return;

    /* The first thread cannot be reaped before the others are. */
    kill(-tracee->child.pid, SIGKILL);
    while (waitpid(-tracee->child.pid, NULL, __WALL) > 0)
        continue;

    close(tracee->child.input);
    close(tracee->child.output);
    tracee->child.pid = 0;
}
