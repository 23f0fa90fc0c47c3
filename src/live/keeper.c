#include "live/keeper.h"

#include "base/files.h"
#include "base/process.h"
#include "live/fuzzers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>

/* For the fuzzers to finish an input and save, and then for what wraps them. */
#define GRACE_S 10
#define WRAPPER_GRACE_S 2
#define POLL_MS 50
#define POLLS_A_SEARCH 10

typedef struct {
    GPid command; /* 0 once it has ended */
    int status;
    GPtrArray *fuzzers;
    const char *scratch;
} Keeping;

static int exit_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

/* False when no child is left. */
static bool reap(Keeping *k)
{
    int status;
    GPid pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == k->command)
            k->command = 0, k->status = exit_status(status);
    return pid == 0;
}

static void signal_all_below(GPid ancestor, int number)
{
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(GPid));
    process_add_children(pids, ancestor);
    for (guint i = 0; i < pids->len; i++) {
        process_add_children(pids, g_array_index(pids, GPid, i));
        kill(g_array_index(pids, GPid, i), number);
    }
}

/* libFuzzer's fork mode deletes the inputs that it has not merged yet. An input is named by its
 * hash, which tells a whole one from one that was being written. */
static void save_unmerged_inputs(const Keeping *k, const Fuzzer *fuzzer)
{
    g_autofree char *pattern = g_strdup_printf("libFuzzerTemp*Fork%d.dir/C*/*", fuzzer->pid);
    g_autoptr(GPtrArray) inputs = folder_glob(k->scratch, pattern);
    for (guint i = 0; fuzzer->corpus && i < inputs->len; i++) {
        g_autoptr(GString) content = file_read(inputs->pdata[i], NULL);
        g_autofree char *hash =
            content
                ? g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)content->str, content->len)
                : NULL;
        g_autofree char *copy = g_build_filename(fuzzer->corpus, path_name(inputs->pdata[i]), NULL);
        if (g_strcmp0(hash, path_name(copy)) == 0)
            file_write(copy, content, NULL);
    }
}

/* Signals only what is still below us, since the id of a process that has ended can be reused. */
static void ask_to_stop(const Keeping *k, Fuzzer *fuzzer)
{
    bool is_running = process_is_below(fuzzer->pid, getpid());
    if (fuzzer->kind == FUZZER_LIBFUZZER) {
        signal_all_below(getpid(), SIGSTOP);
        save_unmerged_inputs(k, fuzzer);
    }
    if (is_running)
        kill(fuzzer->pid, fuzzer->kind == FUZZER_AFL ? SIGTERM : SIGUSR1);
    if (is_running && fuzzer->kind == FUZZER_LIBFUZZER)
        signal_all_below(fuzzer->pid, SIGUSR1);
}

static bool any_fuzzer_runs(const Keeping *k)
{
    for (guint i = 0; i < k->fuzzers->len; i++)
        if (process_is_alive(((Fuzzer *)k->fuzzers->pdata[i])->pid))
            return true;
    return false;
}

/* A killed AFL++ leaves its segments behind. */
static void remove_shared_memory(const Keeping *k, time_t since)
{
    struct shmid_ds segment;
    for (int index = shmctl(0, SHM_INFO, &segment); index >= 0; index--) {
        int id = shmctl(index, SHM_STAT, &segment);
        for (guint i = 0; id >= 0 && i < k->fuzzers->len; i++)
            if (segment.shm_cpid == ((Fuzzer *)k->fuzzers->pdata[i])->pid &&
                segment.shm_nattch == 0 && segment.shm_ctime >= since)
                shmctl(id, IPC_RMID, NULL);
    }
}

static void stop_everything(Keeping *k)
{
    if (k->command)
        fuzzers_find_running(k->fuzzers, getpid());
    for (guint i = 0; i < k->fuzzers->len; i++)
        ask_to_stop(k, k->fuzzers->pdata[i]);
    signal_all_below(getpid(), SIGCONT);
    for (gint64 end = deadline_after(GRACE_S);
         reap(k) && any_fuzzer_runs(k) && g_get_monotonic_time() < end;)
        g_usleep(5000);
    signal_all_below(getpid(), SIGTERM);
    for (gint64 end = deadline_after(WRAPPER_GRACE_S);
         reap(k) && k->command && g_get_monotonic_time() < end;)
        g_usleep(5000);
    for (; reap(k); g_usleep(5000))
        signal_all_below(getpid(), SIGKILL);
}

static void prepare_command(void *data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
}

/* In a session of its own, out of the reach of Ctrl-C, and the parent of every orphan below it. */
static int keep(const char *const *command, GStrv environment, const char *scratch, int leash)
{
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    time_t start = time(NULL) - 1;
    Keeping k = {.fuzzers = fuzzers_of_command(command), .scratch = scratch};
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async(NULL, (char **)command, environment,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_command, NULL,
                       &k.command, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 127;
    }
    for (size_t polls = 0; k.command; polls++) {
        if (polls < POLLS_A_SEARCH || polls % POLLS_A_SEARCH == 0)
            fuzzers_find_running(k.fuzzers, getpid());
        if (poll(&(struct pollfd){leash, POLLIN, 0}, 1, POLL_MS) > 0)
            break;
        reap(&k);
    }
    stop_everything(&k);
    remove_shared_memory(&k, start);
    return k.status;
}

bool keeper_start(Keeper *keeper, const char *const *command, GStrv environment,
                  const char *scratch, const char *log, GError **error)
{
    int ends[2], output = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        return fail(error, "%s: %s", log, g_strerror(errno));
    fflush(NULL);
    GPid pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[1]);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        _exit(keep(command, g_environ_setenv(environment, "TMPDIR", scratch, true), scratch,
                   ends[0]));
    }
    close(output);
    if (pid < 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));
    close(ends[0]);
    *keeper = (Keeper){pid, ends[1], 0};
    return true;
}

static bool collect(Keeper *keeper, int flags)
{
    int status;
    if (keeper->pid && waitpid(keeper->pid, &status, flags) == keeper->pid)
        keeper->pid = 0, keeper->status = exit_status(status);
    return !keeper->pid;
}

bool keeper_has_ended(Keeper *keeper)
{
    return collect(keeper, WNOHANG);
}

void keeper_stop(Keeper *keeper)
{
    if (keeper->leash > 0)
        close(keeper->leash);
    keeper->leash = -1;
    while (!collect(keeper, 0) && errno == EINTR)
        continue;
}
