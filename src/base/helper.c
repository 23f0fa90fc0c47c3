#include "base/helper.h"

#include "base/process.h"
#include "base/process_tree.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool helper_start(Helper *helper, const char *name, void (*serve)(int channel, void *data),
                  void *data, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));

    int kept[] = {ends[1], helper->shared ? helper->shared->file : -1};
    GPid pid = process_fork(name, kept, G_N_ELEMENTS(kept));
    if (pid == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve(ends[1], data);
        _exit(0);
    }
    int cause = errno;

    close(ends[1]);
    helper->pid = MAX(pid, 0);
    helper->channel = ends[0];
    if (pid < 0) {
        close(ends[0]);
        return fail(error, "cannot start a process: %s", g_strerror(cause));
    }
    return true;
}

void helper_stop(Helper *helper)
{
    if (!helper->pid)
        return;

    /* While it is stopped, it starts nothing that the list would miss. */
    kill(helper->pid, SIGSTOP);
    g_autoptr(GArray) below = process_descendants(helper->pid);
    processes_signal(below, SIGKILL);
    kill(helper->pid, SIGKILL);
    waitpid(helper->pid, NULL, 0);

    close(helper->channel);
    helper->pid = 0;
}
