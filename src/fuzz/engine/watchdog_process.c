#include "fuzz/engine/watchdog_process.h"

#include "base/files.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "fuzz/engine/command_log.h"
#include "fuzz/engine/fuzzer_search.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* For the fuzzers to finish an input and save, then for what wraps them, then for SIGKILL. */
#define FUZZER_GRACE_S 10
#define WRAPPER_GRACE_S 2
#define KILL_GRACE_S 5
#define GRACE_POLL_US 5000

/* A successor waits this long for a watchdog that is still at work. */
#define SUCCESSOR_WAIT_S 20
#define SUCCESSOR_POLL_US 20000

/* A round of the main loop is short while no fuzzer is known to run, since one that crashes at once
 * lives for little longer than that. */
#define SHORT_ROUND_S 0.01
#define ROUND_S 0.05
#define LONG_ROUND_S 0.5
/* After output, a fuzzer may have started a worker whose log must be opened before it is gone. */
#define ALERT_S 0.1
/* Output gathers in the pipe for this long, since waking for each write can cost a third of a core.
 */
#define GATHERING_MS 20

/* Between looks for new artifacts. */
#define LOOK_EVERY_S 0.25
#define LONGEST_LOOK_EVERY_S 1.0
/* Looking costs CPU time, so the pause between looks grows to this share of a fuzzer's age. */
#define PAUSE_SHARE 0.02

typedef struct {
    const WatchdogOptions *options;
    Collector *collector;
    CommandLog *log;
    FuzzerSearch *search;
    bool is_successor;
    GPid session;    /* of the command; only a successor needs it */
    GPid command;    /* 0 once it has ended */
    int command_end; /* becomes readable then; -1 where the kernel cannot tell */
    int status;
    gint64 next_look;
    gint64 steady_since; /* when a fuzzer last came or went */
    size_t running;      /* fuzzers, at the last round */
    GError *error;       /* the first; the command is stopped all the same */
} WatchdogProcess;

char *watchdog_log_path(const char *campaign, const char *instance)
{
    if (g_str_equal(path_name(instance), "1"))
        return g_build_filename(campaign, "fuzzer.log", NULL);
    return g_strdup_printf("%s/fuzzer.%s.log", campaign, path_name(instance));
}

static void note_error(WatchdogProcess *watchdog, GError *error)
{
    if (error && !watchdog->error)
        watchdog->error = g_error_copy(error);
}

/* The members are the command and all that it started, parents before their children. They are
 * not below a successor, which knows them by their environment's marker or their session. */
static GArray *list_members(const WatchdogProcess *watchdog)
{
    if (watchdog->is_successor)
        return processes_marked(collector_marker(watchdog->collector), watchdog->session);
    return process_descendants(getpid());
}

static void signal_members(const WatchdogProcess *watchdog, int number)
{
    g_autoptr(GArray) members = list_members(watchdog);
    processes_signal(members, number);
}

static bool any_member_is_left(const WatchdogProcess *watchdog)
{
    g_autoptr(GArray) members = list_members(watchdog);
    return members->len > 0;
}

static size_t count_running(const WatchdogProcess *watchdog)
{
    const GPtrArray *fuzzers = collector_fuzzers(watchdog->collector);
    size_t running = 0;

    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        if (process_is_alive(fuzzer->pid))
            running++;
    }
    return running;
}

static bool any_fuzzer_runs(const WatchdogProcess *watchdog)
{
    return count_running(watchdog) > 0;
}

static double pause_s(const WatchdogProcess *watchdog, double shortest_s, double longest_s)
{
    double steady_s = (double)(g_get_monotonic_time() - watchdog->steady_since) / G_USEC_PER_SEC;

    if (!watchdog->running)
        return shortest_s;
    return CLAMP(PAUSE_SHARE * steady_s, shortest_s, longest_s);
}

static bool command_runs(const WatchdogProcess *watchdog)
{
    if (watchdog->is_successor)
        return any_member_is_left(watchdog);
    return watchdog->command != 0;
}

static void reap(WatchdogProcess *watchdog)
{
    int status;
    GPid pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == watchdog->command) {
            watchdog->command = 0;
            watchdog->status = process_exit_status(status);
        }
    }
}

static void find_fuzzers(WatchdogProcess *watchdog)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) members = list_members(watchdog);

    fuzzer_search_processes(watchdog->search, members, &error);
    note_error(watchdog, error);
}

static void save_artifacts(WatchdogProcess *watchdog)
{
    g_autoptr(GError) error = NULL;

    bool is_read = command_log_read(watchdog->log, &error);
    if (is_read && g_get_monotonic_time() >= watchdog->next_look) {
        bool has_more = false;
        collector_scan(watchdog->collector, &has_more, &error);

        double wait_s = has_more ? 0 : pause_s(watchdog, LOOK_EVERY_S, LONGEST_LOOK_EVERY_S);
        watchdog->next_look = deadline_after(wait_s);
    }

    note_error(watchdog, error);
}

/* Goes on saving artifacts meanwhile. `repeated_signal`, unless 0, is sent again at each poll. */
static void wait_while(WatchdogProcess *watchdog, bool (*condition)(const WatchdogProcess *),
                       double limit_s, int repeated_signal)
{
    gint64 deadline = deadline_after(limit_s);

    reap(watchdog);
    while (condition(watchdog) && g_get_monotonic_time() < deadline) {
        if (repeated_signal)
            signal_members(watchdog, repeated_signal);
        g_usleep(GRACE_POLL_US);
        save_artifacts(watchdog);
        reap(watchdog);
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
static void ask_fuzzers_to_stop(WatchdogProcess *watchdog)
{
    signal_members(watchdog, SIGSTOP);
    find_fuzzers(watchdog);

    g_autoptr(GArray) members = list_members(watchdog);
    const GPtrArray *fuzzers = collector_fuzzers(watchdog->collector);
    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        fuzzer->kind->stop(fuzzer, is_among(members, fuzzer->pid));
    }

    signal_members(watchdog, SIGCONT);
}

static void stop_everything(WatchdogProcess *watchdog)
{
    ask_fuzzers_to_stop(watchdog);
    double grace_s = watchdog->options->command.grace_s;
    wait_while(watchdog, any_fuzzer_runs,
               grace_s > 0 ? MIN(grace_s, FUZZER_GRACE_S) : FUZZER_GRACE_S, 0);

    signal_members(watchdog, SIGTERM);
    wait_while(watchdog, command_runs, WRAPPER_GRACE_S, 0);
    wait_while(watchdog, any_member_is_left, KILL_GRACE_S, SIGKILL);
}

/* A killed AFL++ leaves its System V segments behind. */
static void remove_shared_memory(const GPtrArray *fuzzers, time_t since)
{
    struct shmid_ds segment;
    int last_index = shmctl(0, SHM_INFO, &segment);

    for (int index = last_index; index >= 0; index--) {
        int id = shmctl(index, SHM_STAT, &segment);
        if (id < 0)
            continue;

        bool is_left_over = segment.shm_nattch == 0 && segment.shm_ctime >= since;
        for (guint i = 0; i < fuzzers->len; i++) {
            const Fuzzer *fuzzer = fuzzers->pdata[i];
            if (is_left_over && fuzzer->pid && segment.shm_cpid == fuzzer->pid)
                shmctl(id, IPC_RMID, NULL);
        }
    }
}

/* After an error the collector's work is left for the next run. */
static bool finish(WatchdogProcess *watchdog, bool has_failed_by_itself, GError **error)
{
    stop_everything(watchdog);

    const GPtrArray *fuzzers = collector_fuzzers(watchdog->collector);
    remove_shared_memory(fuzzers, collector_start_time(watchdog->collector) - 1);
    fuzzers_repair_output(fuzzers);

    if (watchdog->error) {
        g_propagate_error(error, watchdog->error);
        return false;
    }

    if (!command_log_finish(watchdog->log, has_failed_by_itself, error))
        return false;
    return collector_finish(watchdog->collector, error);
}

/* A session of its own puts the watchdog out of the reach of Ctrl-C. It ignores signals too, so
 * that it can still clear up when a job scheduler signals every process. */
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

static bool open_log(WatchdogProcess *watchdog, int pipe, GError **error)
{
    const WatchdogOptions *options = watchdog->options;
    g_autofree char *log_path = watchdog_log_path(options->campaign, options->instance);
    watchdog->log = command_log_new(pipe, log_path, watchdog->collector, error);

    const char *list_path = watchdog->is_successor ? NULL : options->fuzzer_list->path;
    watchdog->search = fuzzer_search_new(watchdog->collector, watchdog->log, list_path);
    return watchdog->log != NULL;
}

/* Runs in the command's process, which must not inherit the signals that we ignore. */
static void prepare_command(void *data G_GNUC_UNUSED)
{
    static const int ignored[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ};

    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Counts the running fuzzers anew, and returns how long the round may last. */
static double begin_round(WatchdogProcess *watchdog)
{
    size_t running = count_running(watchdog);
    if (running != watchdog->running)
        watchdog->steady_since = g_get_monotonic_time();
    watchdog->running = running;

    if (!running)
        return SHORT_ROUND_S;
    return pause_s(watchdog, ROUND_S, LONG_ROUND_S);
}

/* The main loop. Returns whether the watchdog was asked to stop. */
static bool watch(WatchdogProcess *watchdog, int output, int stop_pipe)
{
    enum {
        STOP,
        OUTPUT,
        END
    };
    gint64 next_search = 0;
    gint64 alert_until = 0;

    while (watchdog->command && !watchdog->error) {
        double wait_s = begin_round(watchdog);
        if (!watchdog->running || g_get_monotonic_time() >= next_search) {
            find_fuzzers(watchdog);
            next_search = deadline_after(wait_s);
        }
        save_artifacts(watchdog);

        if (g_get_monotonic_time() < alert_until)
            wait_s = MIN(wait_s, ROUND_S);
        struct pollfd pipes[] = {[STOP] = {.fd = stop_pipe, .events = POLLIN},
                                 [OUTPUT] = {.fd = output, .events = POLLIN},
                                 [END] = {.fd = watchdog->command_end, .events = POLLIN}};
        int ready = poll(pipes, G_N_ELEMENTS(pipes), (int)(wait_s * 1e3));

        if (ready > 0 && pipes[STOP].revents)
            return true;
        if (pipes[OUTPUT].revents) {
            alert_until = deadline_after(ALERT_S);
            pipes[OUTPUT].fd = -1;
            poll(pipes, G_N_ELEMENTS(pipes), GATHERING_MS);
        }
        reap(watchdog);
    }
    return false;
}

static bool start_command(WatchdogProcess *watchdog, int output, GError **error)
{
    const FuzzCommand *command = &watchdog->options->command;
    if (!g_spawn_async_with_fds(command->folder, (char **)command->words, command->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_command,
                                NULL, &watchdog->command, -1, output, output, error))
        return false;

    watchdog->command_end = (int)syscall(SYS_pidfd_open, watchdog->command, 0);
    return true;
}

/* Returns whether the command is to be started again. */
static bool prepare_restart(WatchdogProcess *watchdog)
{
    const FuzzCommand *command = &watchdog->options->command;
    if (!command->prepare_restart || watchdog->error)
        return false;

    wait_while(watchdog, any_member_is_left, KILL_GRACE_S, SIGKILL);
    if (watchdog->error || !command_log_read(watchdog->log, &watchdog->error) ||
        !collector_save_all(watchdog->collector, &watchdog->error))
        return false;

    close(watchdog->command_end);
    return command->prepare_restart(command->data);
}

bool watchdog_process_run(const WatchdogOptions *options, int output, int command_output,
                          int stop_pipe, int *status, GError **error)
{
    detach();
    /* Orphans among the command's processes then stay below us. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    WatchdogProcess watchdog = {.options = options};
    watchdog.collector =
        collector_new(options->campaign, options->instance, options->marker, error);
    if (!watchdog.collector)
        return false;
    if (!open_log(&watchdog, output, error))
        return false;
    if (!fuzzer_search_command(watchdog.search, &options->command, error))
        return false;

    bool was_asked = false;
    do {
        if (!start_command(&watchdog, command_output, error))
            return false;
        was_asked = watch(&watchdog, output, stop_pipe);
    } while (!was_asked && prepare_restart(&watchdog));

    bool has_failed_by_itself = !was_asked && watchdog.status != 0;
    bool is_done = finish(&watchdog, has_failed_by_itself, error);
    *status = watchdog.status;
    return is_done;
}

/* NULL when the last watchdog finishes its work itself, or holds on to it for too long. */
static Collector *wait_for_collector(const WatchdogOptions *options)
{
    gint64 deadline = deadline_after(SUCCESSOR_WAIT_S);

    for (;;) {
        Collector *collector = collector_inherit(options->campaign, options->instance);
        if (collector)
            return collector;
        if (!collector_has_left_work(options->instance) || g_get_monotonic_time() > deadline)
            return NULL;
        g_usleep(SUCCESSOR_POLL_US);
    }
}

bool watchdog_process_inherit(const WatchdogOptions *options, int output, GPid session,
                              GError **error)
{
    detach();

    WatchdogProcess watchdog = {.options = options, .is_successor = true, .session = session};
    watchdog.collector = wait_for_collector(options);
    if (!watchdog.collector)
        return true;

    if (!open_log(&watchdog, output, error))
        return false;
    return finish(&watchdog, false, error);
}
