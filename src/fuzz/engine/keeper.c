#include "fuzz/engine/keeper.h"

#include "base/process.h"
#include "base/process_tree.h"
#include "fuzz/engine/keeper_process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

/* In the scratch folder: why a keeper gave up. */
#define ERROR_FILE "error"
/* The command can write on while the keeper saves findings. */
#define PIPE_BYTES (1 << 20)

/* The ends of a pipe. */
enum {
    READ_END,
    WRITE_END
};

char *keeper_log_path(const char *campaign, const char *instance)
{
    if (g_str_equal(path_name(instance), "1"))
        return g_build_filename(campaign, "fuzzer.log", NULL);
    return g_strdup_printf("%s/fuzzer.%s.log", campaign, path_name(instance));
}

/* `command_output` is -1 for a successor. */
G_GNUC_NORETURN static void become_keeper(const Keeper *keeper, const KeeperOptions *options,
                                          int stop_pipe, int command_output)
{
    g_autoptr(GError) error = NULL;
    int status = 0;
    bool is_done;

    if (command_output < 0)
        is_done = keeper_process_inherit(options, keeper->output, keeper->session, &error);
    else
        is_done =
            keeper_process_run(options, keeper->output, command_output, stop_pipe, &status, &error);

    if (!is_done) {
        g_autofree char *path = g_build_filename(options->scratch->path, ERROR_FILE, NULL);
        file_append(path, error->message, NULL);
    }
    _exit(status);
}

static bool fork_keeper(Keeper *keeper, const KeeperOptions *options, int command_output,
                        GError **error)
{
    int stop_pipe[2];
    if (pipe2(stop_pipe, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));

    /* The scratch folder stays for as long as the keeper needs it. */
    int kept[] = {stop_pipe[READ_END], keeper->output, command_output,
                  options->scratch->janitor_pipe};
    GPid pid = process_fork("greenfuzz-keep", kept, G_N_ELEMENTS(kept));
    if (pid == 0)
        become_keeper(keeper, options, stop_pipe[READ_END], command_output);
    int cause = errno;

    close(stop_pipe[READ_END]);
    keeper_ask_to_stop(keeper);
    keeper->stop_pipe = stop_pipe[WRITE_END];
    keeper->pid = MAX(pid, 0);

    if (pid < 0)
        return fail(error, "cannot start a process: %s", g_strerror(cause));
    return true;
}

bool keeper_start(Keeper *keeper, const KeeperOptions *options, GError **error)
{
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));
    fcntl(output[READ_END], F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(output[READ_END], F_SETFL, O_NONBLOCK);

    keeper->output = output[READ_END];
    keeper->status = 0;
    keeper->cpu_s = 0;

    bool is_started = fork_keeper(keeper, options, output[WRITE_END], error);
    keeper->session = keeper->pid;
    close(output[WRITE_END]);
    return is_started;
}

bool keeper_inherit(Keeper *keeper, const KeeperOptions *options, GError **error)
{
    return fork_keeper(keeper, options, -1, error);
}

double keeper_cpu_s(Keeper *keeper)
{
    if (keeper->pid)
        keeper->cpu_s = fmax(keeper->cpu_s, process_tree_cpu_s(keeper->pid, false));
    return keeper->cpu_s;
}

KeeperState keeper_poll(Keeper *keeper)
{
    if (!keeper->pid)
        return KEEPER_ENDED;

    siginfo_t ending = {0};
    int result = waitid(P_PID, keeper->pid, &ending, WEXITED | WNOHANG | WNOWAIT);
    if (result == 0 && !ending.si_pid)
        return KEEPER_RUNNING;

    /* Its times can be read until it is reaped. */
    keeper_cpu_s(keeper);

    int status = 0;
    waitpid(keeper->pid, &status, 0);
    keeper->pid = 0;
    keeper->status = process_exit_status(status);
    return WIFSIGNALED(status) ? KEEPER_KILLED : KEEPER_ENDED;
}

bool keeper_check(const Scratch *scratch, GError **error)
{
    g_autofree char *path = g_build_filename(scratch->path, ERROR_FILE, NULL);
    g_autoptr(GString) message = file_read(path, NULL);
    unlink(path);

    if (message)
        return fail(error, "%s", message->str);
    return true;
}

void keeper_ask_to_stop(Keeper *keeper)
{
    if (keeper->stop_pipe >= 0)
        close(keeper->stop_pipe);
    keeper->stop_pipe = -1;

    /* A frozen keeper would not notice. */
    if (keeper->pid)
        kill(keeper->pid, SIGCONT);
}

void keeper_finish(Keeper *keeper)
{
    keeper_ask_to_stop(keeper);
    while (keeper->pid && waitpid(keeper->pid, NULL, 0) < 0 && errno == EINTR)
        continue;

    if (keeper->output >= 0)
        close(keeper->output);
    *keeper = KEEPER_NONE;
}
