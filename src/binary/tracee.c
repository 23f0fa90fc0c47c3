#include "binary/tracee.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static void ask_to_be_traced(void *data)
{
    const Child *wanted = data;
    if (wanted->prepare)
        wanted->prepare(wanted->prepare_data);

    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(127);
}

bool tracee_start(Tracee *tracee, const char *const *argv, const char *folder, GStrv environment,
                  GError **error)
{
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
    if (tracee->follows_all)
        options |= PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    ptrace(PTRACE_SETOPTIONS, tracee->thread, NULL, options);
    return true;
}

/* The thread that has news; 0 once the deadline has passed, and -1 when none is left. */
static GPid wait_for_thread(GPid group, int *status, gint64 deadline)
{
    sigset_t news, before;
    sigemptyset(&news);
    sigaddset(&news, SIGCHLD);
    sigprocmask(SIG_BLOCK, &news, &before);

    GPid thread = 0;
    for (gint64 left_us; !thread && (left_us = deadline - g_get_monotonic_time()) > 0;) {
        thread = waitpid(-group, status, WNOHANG | __WALL);
        if (!thread)
            sigtimedwait(&news, NULL, &(struct timespec){.tv_nsec = 1000 * MIN(left_us, 100000)});
    }

    sigprocmask(SIG_SETMASK, &before, NULL);
    return thread;
}

TraceeEvent tracee_run(Tracee *tracee, int signal, gint64 deadline)
{
    ptrace(PTRACE_CONT, tracee->thread, NULL, signal);

    for (int status = 0;;) {
        GPid thread = wait_for_thread(tracee->child.pid, &status, deadline);
        if (thread == 0)
            return TRACEE_TIMED_OUT;
        if (thread < 0 || (thread == tracee->child.pid && !WIFSTOPPED(status))) {
            tracee->status = status;
            return TRACEE_ENDED;
        }
        if (!WIFSTOPPED(status))
            continue;

        if (tracee->follows_all && status >> 16 == PTRACE_EVENT_EXEC) {
            tracee->thread = thread;
            return TRACEE_EXECUTED;
        }

        /* A new thread starts with SIGSTOP, and its parent reports it as an event. */
        if (status >> 16 || WSTOPSIG(status) == SIGSTOP) {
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
