#include "live/keeping.h"

#include "base/process.h"
#include "base/process_tree.h"
#include "live/output.h"
#include "live/search.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* For the fuzzers to finish an input and save, then for what wraps them, then for SIGKILL. */
#define GRACE_S 10
#define WRAPPER_GRACE_S 2
#define KILL_GRACE_S 5
#define HEIR_PATIENCE_S 20
/* A fuzzer that crashes at once lives for little longer than this. */
#define SHORT_ROUND_MS 10
#define ROUND_MS 50
#define LONG_ROUND_MS 500
/* After output, a fuzzer may have started a worker whose log must be opened before it is gone. */
#define ALERT_S 0.1
#define LOOK_EVERY_S 0.25
#define LONGEST_LOOK_EVERY_S 1.0
/* Looking costs CPU time, so the pause between looks grows to this share of a fuzzer's age. */
#define PAUSE_SHARE 0.02

typedef struct {
    const KeeperOptions *options;
    Collector *collector;
    Output *output;
    Search *search;
    bool is_heir;
    GPid session;
    GPid command; /* 0 once it has ended */
    int status;
    gint64 next_look;
    gint64 steady_since; /* when a fuzzer last came or went */
    size_t running;
    GError *error; /* the first; the command is stopped all the same */
} Keeping;

static void note_error(Keeping *k, GError *error)
{
    if (error && !k->error)
        k->error = g_error_copy(error);
}

/* Parents come before their children. An heir's processes are not below it. */
static GArray *list_members(const Keeping *k)
{
    return k->is_heir ? processes_marked(collector_marker(k->collector), k->session)
                      : process_descendants(getpid());
}

static void signal_members(const Keeping *k, int number)
{
    g_autoptr(GArray) members = list_members(k);
    processes_signal(members, number);
}

static bool any_member_is_left(const Keeping *k)
{
    g_autoptr(GArray) members = list_members(k);
    return members->len > 0;
}

static size_t count_running(const Keeping *k)
{
    const GPtrArray *fuzzers = collector_fuzzers(k->collector);
    size_t running = 0;
    for (guint i = 0; i < fuzzers->len; i++)
        running += process_is_alive(((Fuzzer *)fuzzers->pdata[i])->pid);
    return running;
}

static bool any_fuzzer_runs(const Keeping *k)
{
    return count_running(k) > 0;
}

static double pause_s(const Keeping *k, double shortest_s, double longest_s)
{
    double steady_s = (double)(g_get_monotonic_time() - k->steady_since) / G_USEC_PER_SEC;
    return k->running ? CLAMP(PAUSE_SHARE * steady_s, shortest_s, longest_s) : shortest_s;
}

static bool command_runs(const Keeping *k)
{
    return k->is_heir ? any_member_is_left(k) : k->command != 0;
}

static void reap(Keeping *k)
{
    int status;
    for (GPid pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid != k->command)
            continue;
        k->command = 0;
        k->status = process_exit_status(status);
    }
}

static void find_fuzzers(Keeping *k)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) members = list_members(k);
    search_among(k->search, members, &error);
    note_error(k, error);
}

static void keep_findings(Keeping *k)
{
    g_autoptr(GError) error = NULL;
    bool has_more = false;

    if (output_read(k->output, &error) && g_get_monotonic_time() >= k->next_look) {
        collector_look(k->collector, &has_more, &error);
        k->next_look =
            deadline_after(has_more ? 0 : pause_s(k, LOOK_EVERY_S, LONGEST_LOOK_EVERY_S));
    }
    note_error(k, error);
}

static void wait_while(Keeping *k, bool (*condition)(const Keeping *), double limit_s,
                       int repeated_signal)
{
    gint64 deadline = deadline_after(limit_s);

    for (reap(k); condition(k) && g_get_monotonic_time() < deadline; reap(k)) {
        if (repeated_signal)
            signal_members(k, repeated_signal);
        g_usleep(5000);
        keep_findings(k);
    }
}

static bool is_among(const GArray *pids, GPid pid)
{
    for (guint i = 0; i < pids->len; i++)
        if (g_array_index(pids, GPid, i) == pid)
            return true;
    return false;
}

/* Only members are signalled, since the id of a process that has ended can be reused. */
static void ask_fuzzers_to_stop(Keeping *k)
{
    signal_members(k, SIGSTOP);
    find_fuzzers(k);

    g_autoptr(GArray) members = list_members(k);
    const GPtrArray *fuzzers = collector_fuzzers(k->collector);
    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        fuzzer->kind->stop(fuzzer, is_among(members, fuzzer->pid));
    }
    signal_members(k, SIGCONT);
}

static void stop_everything(Keeping *k)
{
    ask_fuzzers_to_stop(k);
    wait_while(k, any_fuzzer_runs, GRACE_S, 0);

    signal_members(k, SIGTERM);
    wait_while(k, command_runs, WRAPPER_GRACE_S, 0);
    wait_while(k, any_member_is_left, KILL_GRACE_S, SIGKILL);
}

/* A killed AFL++ leaves its segments behind. */
static void remove_shared_memory(const GPtrArray *fuzzers, time_t since)
{
    struct shmid_ds segment;

    for (int index = shmctl(0, SHM_INFO, &segment); index >= 0; index--) {
        int id = shmctl(index, SHM_STAT, &segment);
        for (guint i = 0; id >= 0 && i < fuzzers->len; i++) {
            GPid pid = ((Fuzzer *)fuzzers->pdata[i])->pid;
            if (pid && segment.shm_cpid == pid && segment.shm_nattch == 0 &&
                segment.shm_ctime >= since)
                shmctl(id, IPC_RMID, NULL);
        }
    }
}

/* After an error the collector's work is left for the next run. */
static bool finish(Keeping *k, bool has_failed_by_itself, GError **error)
{
    stop_everything(k);
    remove_shared_memory(collector_fuzzers(k->collector), collector_start_time(k->collector) - 1);
    fuzzers_mend_output(collector_fuzzers(k->collector));

    if (k->error) {
        g_propagate_error(error, k->error);
        return false;
    }
    return output_finish(k->output, has_failed_by_itself, error) &&
           collector_finish(k->collector, error);
}

/* In a session of its own, out of the reach of Ctrl-C. A scheduler that signals every process
 * leaves it to clear up. */
static void detach(void)
{
    setsid();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);

    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

static bool open_output(Keeping *k, int pipe, GError **error)
{
    g_autofree char *log = keeper_log_path(k->options->campaign, k->options->instance);
    g_autofree char *found = g_build_filename(k->options->scratch->path, KEEPER_FUZZERS_FILE, NULL);

    k->output = output_new(pipe, log, k->collector, error);
    k->search = search_new(k->collector, k->output, k->is_heir ? NULL : found);
    return k->output != NULL;
}

static void prepare_command(void *data G_GNUC_UNUSED)
{
    static const int ignored[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ};

    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static double round_s(Keeping *k)
{
    size_t running = count_running(k);
    if (running != k->running)
        k->steady_since = g_get_monotonic_time();
    k->running = running;

    return running ? pause_s(k, ROUND_MS / 1e3, LONG_ROUND_MS / 1e3) : SHORT_ROUND_MS / 1e3;
}

/* Returns whether it was asked to stop. */
static bool watch(Keeping *k, int output, int leash)
{
    gint64 next_search = 0, alert_until = 0;

    for (; k->command && !k->error; reap(k)) {
        double wait_s = round_s(k);
        if (!k->running || g_get_monotonic_time() >= next_search) {
            find_fuzzers(k);
            next_search = deadline_after(wait_s);
        }
        keep_findings(k);

        if (g_get_monotonic_time() < alert_until)
            wait_s = MIN(wait_s, ROUND_MS / 1e3);
        struct pollfd pipes[] = {{.fd = leash, .events = POLLIN}, {.fd = output, .events = POLLIN}};
        if (poll(pipes, G_N_ELEMENTS(pipes), (int)(wait_s * 1e3)) > 0 && pipes[0].revents)
            return true;
        if (pipes[1].revents)
            alert_until = deadline_after(ALERT_S);
    }
    return false;
}

bool keeping_run(const KeeperOptions *options, int output, int command_output, int leash,
                 int *status, GError **error)
{
    detach();
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    Keeping k = {.options = options,
                 .collector =
                     collector_new(options->campaign, options->instance, options->marker, error)};
    if (!k.collector || !open_output(&k, output, error) ||
        !search_command(k.search, options->command, options->environment, error))
        return false;
    if (!g_spawn_async_with_fds(NULL, (char **)options->command, options->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_command,
                                NULL, &k.command, -1, command_output, command_output, error))
        return false;

    bool was_asked = watch(&k, output, leash);
    bool is_done = finish(&k, !was_asked && k.status != 0, error);
    *status = k.status;
    return is_done;
}

bool keeping_inherit(const KeeperOptions *options, int output, GPid session, GError **error)
{
    detach();

    Keeping k = {.options = options, .is_heir = true, .session = session};
    gint64 deadline = deadline_after(HEIR_PATIENCE_S);
    while (!(k.collector = collector_inherit(options->campaign, options->instance))) {
        if (!collector_has_left_work(options->instance) || g_get_monotonic_time() > deadline)
            return true;
        g_usleep(20000);
    }
    return open_output(&k, output, error) && finish(&k, false, error);
}
