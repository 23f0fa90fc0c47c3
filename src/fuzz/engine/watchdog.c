#include "fuzz/engine/watchdog.h"

#include "base/files.h"
#include "base/process.h"
#include "base/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

/* In the scratch folder: why a watchdog gave up. */
#define ERROR_FILE "error"
/* The command can write on while the watchdog saves artifacts. */
#define PIPE_BYTES (1 << 20)

/* The ends of a pipe. */
enum {
    READ_END,
    WRITE_END
};

/* `command_output` is -1 for a successor. */
G_GNUC_NORETURN static void become_watchdog(const Watchdog *watchdog,
                                            const WatchdogOptions *options, int stop_pipe,
                                            int command_output)
{
    g_autoptr(GError) error = NULL;
    int status = 0;
    bool is_done;

    if (command_output < 0)
        is_done = watchdog_process_inherit(options, watchdog->output, watchdog->session, &error);
    else
        is_done = watchdog_process_run(options, watchdog->output, command_output, stop_pipe,
                                       &status, &error);

    if (!is_done) {
        g_autofree char *path = g_build_filename(options->scratch->path, ERROR_FILE, NULL);
        file_append(path, error->message, NULL);
    }
    _exit(status);
}

static bool fork_watchdog(Watchdog *watchdog, const WatchdogOptions *options, int command_output,
                          GError **error)
{
    int stop_pipe[2];
    if (pipe2(stop_pipe, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));

    /* The scratch folder stays for as long as the watchdog needs it. */
    int kept[] = {stop_pipe[READ_END], watchdog->output, command_output,
                  options->scratch->janitor_pipe, options->fuzzer_list->file};
    GPid pid = process_fork("greenfuzz-watch", kept, G_N_ELEMENTS(kept));
    if (pid == 0)
        become_watchdog(watchdog, options, stop_pipe[READ_END], command_output);
    int cause = errno;

    close(stop_pipe[READ_END]);
    watchdog_ask_to_stop(watchdog);
    watchdog->stop_pipe = stop_pipe[WRITE_END];
    watchdog->pid = MAX(pid, 0);

    if (pid < 0)
        return fail(error, "cannot start a process: %s", g_strerror(cause));
    return true;
}

bool watchdog_start(Watchdog *watchdog, const WatchdogOptions *options, GError **error)
{
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));
    fcntl(output[READ_END], F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(output[READ_END], F_SETFL, O_NONBLOCK);

    watchdog->output = output[READ_END];
    watchdog->status = 0;
    watchdog->cpu_s = 0;

    bool is_started = fork_watchdog(watchdog, options, output[WRITE_END], error);
    watchdog->session = watchdog->pid;
    close(output[WRITE_END]);
    return is_started;
}

bool watchdog_inherit(Watchdog *watchdog, const WatchdogOptions *options, GError **error)
{
    return fork_watchdog(watchdog, options, -1, error);
}

double watchdog_cpu_s(Watchdog *watchdog)
{
    if (watchdog->pid)
        watchdog->cpu_s = fmax(watchdog->cpu_s, process_tree_cpu_s(watchdog->pid, false));
    return watchdog->cpu_s;
}

WatchdogState watchdog_poll(Watchdog *watchdog)
{
    if (!watchdog->pid)
        return WATCHDOG_ENDED;

    siginfo_t ending = {0};
    int result = waitid(P_PID, watchdog->pid, &ending, WEXITED | WNOHANG | WNOWAIT);
    if (result == 0 && !ending.si_pid)
        return WATCHDOG_RUNNING;

    /* Its times can be read until it is reaped. */
    watchdog_cpu_s(watchdog);

    int status = 0;
    waitpid(watchdog->pid, &status, 0);
    watchdog->pid = 0;
    watchdog->status = process_exit_status(status);
    return WIFSIGNALED(status) ? WATCHDOG_KILLED : WATCHDOG_ENDED;
}

bool watchdog_check(const Scratch *scratch, GError **error)
{
    g_autofree char *path = g_build_filename(scratch->path, ERROR_FILE, NULL);
    g_autoptr(GString) message = file_read(path, NULL);
    unlink(path);

    if (message)
        return fail(error, "%s", message->str);
    return true;
}

void watchdog_ask_to_stop(Watchdog *watchdog)
{
    if (watchdog->stop_pipe >= 0)
        close(watchdog->stop_pipe);
    watchdog->stop_pipe = -1;

    /* A frozen watchdog would not notice. */
    if (watchdog->pid)
        kill(watchdog->pid, SIGCONT);
}

void watchdog_finish(Watchdog *watchdog)
{
    watchdog_ask_to_stop(watchdog);
    while (watchdog->pid && waitpid(watchdog->pid, NULL, 0) < 0 && errno == EINTR)
        continue;

    if (watchdog->output >= 0)
        close(watchdog->output);
    *watchdog = WATCHDOG_NONE;
}
