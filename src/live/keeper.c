#include "live/keeper.h"

#include "base/process.h"
#include "base/process_tree.h"
#include "live/keeping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ERROR_FILE "error"
/* The command can write on while the keeper saves findings. */
#define PIPE_BYTES (1 << 20)

char *keeper_log_path(const char *campaign, const char *instance)
{
    if (g_str_equal(path_name(instance), "1"))
        return g_build_filename(campaign, "fuzzer.log", NULL);
    return g_strdup_printf("%s/fuzzer.%s.log", campaign, path_name(instance));
}

/* `command_output` is -1 for an heir. */
G_GNUC_NORETURN static void become_keeper(const Keeper *keeper, const KeeperOptions *options,
                                          int leash, int command_output)
{
    g_autoptr(GError) error = NULL;
    int status = 0;
    bool is_done =
        command_output < 0
            ? keeping_inherit(options, keeper->output, keeper->session, &error)
            : keeping_run(options, keeper->output, command_output, leash, &status, &error);

    if (!is_done) {
        g_autofree char *path = g_build_filename(options->scratch->path, ERROR_FILE, NULL);
        file_append(path, error->message, NULL);
    }
    _exit(status);
}

static bool fork_keeper(Keeper *keeper, const KeeperOptions *options, int command_output,
                        GError **error)
{
    int leash[2];
    if (pipe2(leash, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));

    /* The scratch folder stays for as long as the keeper needs it. */
    int kept[] = {leash[0], keeper->output, command_output, options->scratch->janitor_pipe};
    GPid pid = process_fork("greenfuzz-keep", kept, G_N_ELEMENTS(kept));
    if (pid == 0)
        become_keeper(keeper, options, leash[0], command_output);
    int cause = errno;

    close(leash[0]);
    keeper_release(keeper);
    keeper->leash = leash[1];
    keeper->pid = MAX(pid, 0);
    return pid > 0 || fail(error, "cannot start a process: %s", g_strerror(cause));
}

bool keeper_start(Keeper *keeper, const KeeperOptions *options, GError **error)
{
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));
    fcntl(output[0], F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(output[0], F_SETFL, O_NONBLOCK);

    keeper->output = output[0];
    keeper->status = 0;
    keeper->cpu_s = 0;
    bool is_started = fork_keeper(keeper, options, output[1], error);
    keeper->session = keeper->pid;
    close(output[1]);
    return is_started;
}

bool keeper_inherit(Keeper *keeper, const KeeperOptions *options, GError **error)
{
    return fork_keeper(keeper, options, -1, error);
}

double keeper_cpu_s(Keeper *keeper)
{
    if (keeper->pid)
        keeper->cpu_s = MAX(keeper->cpu_s, process_tree_cpu_s(keeper->pid, false));
    return keeper->cpu_s;
}

KeeperState keeper_poll(Keeper *keeper)
{
    if (!keeper->pid)
        return KEEPER_ENDED;

    siginfo_t news = {0};
    if (waitid(P_PID, keeper->pid, &news, WEXITED | WNOHANG | WNOWAIT) == 0 && !news.si_pid)
        return KEEPER_RUNNING;

    /* Its times can be read until it is reaped. */
    int status = 0;
    keeper_cpu_s(keeper);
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
    return !message || fail(error, "%s", message->str);
}

void keeper_release(Keeper *keeper)
{
    if (keeper->leash >= 0)
        close(keeper->leash);
    keeper->leash = -1;

    if (keeper->pid)
        kill(keeper->pid, SIGCONT);
}

void keeper_finish(Keeper *keeper)
{
    keeper_release(keeper);
    while (keeper->pid && waitpid(keeper->pid, NULL, 0) < 0 && errno == EINTR)
        continue;

    if (keeper->output >= 0)
        close(keeper->output);
    *keeper = KEEPER_NONE;
}
