#include "fuzz/fleet/fleet.h"

#include "base/helper.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fuzz/fleet/call.h"
#include "fuzz/fleet/state_file.h"
#include "fuzz/fleet/worker.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOIN_RETRY_S 1
#define CHECK_EVERY_S 0.1
#define PROGRESS_EVERY_S 2

const Harness *fleet_harness(const Fleet *fleet, size_t index)
{
    return fleet->harnesses->pdata[index];
}

char *fleet_target_folder(const Fleet *fleet, const char *name)
{
    return g_build_filename(fleet->folder, FLEET_TARGETS_FOLDER, name, NULL);
}

static void tell(const Fleet *fleet, const char *text)
{
    if (fleet->on_progress)
        fleet->on_progress(text);
}

/* A call with other targets or options cannot share the budget, so this one waits for its end. */
static bool join_call(const Fleet *fleet, StateFile *state_file, GError **error)
{
    for (;;) {
        g_autoptr(json_t) state = state_file_lock(state_file, error);
        if (!state)
            return false;

        if (call_join(state, fleet, state_file_has_others(state_file))) {
            state_file_register(state_file);
            return state_file_commit(state_file, state, error);
        }

        state_file_unlock(state_file);
        tell(fleet, "Waiting for another call on this folder to end");
        pause_for(JOIN_RETRY_S);
        if (interrupts_take())
            return fail(error, "%s: another call is still at work", fleet->folder);
    }
}

static void show_progress(const Fleet *fleet)
{
    g_autoptr(json_t) state = state_file_read(fleet->folder, NULL);
    g_autofree char *text = g_strdup_printf("%.0f%% of the budget is spent; bugs: %zu",
                                            100 * call_spent_s(state) / fleet->budget_s,
                                            json_object_size(json_at(state, "bugs")));
    tell(fleet, text);
}

/* Reaps the worker if it has ended, and notes why if it failed. Its pid is then 0. */
static void poll_worker(Helper *worker, GPtrArray *failures)
{
    if (!worker->pid)
        return;

    /* With SIGCHLD ignored, a worker that has ended leaves no status. */
    int status = 0;
    if (waitpid(worker->pid, &status, WNOHANG) == 0)
        return;

    char message[WORKER_MESSAGE_BYTES + 1] = {0};
    if (WIFSIGNALED(status))
        warning_add(failures, "a worker was ended by a signal: %s", g_strsignal(WTERMSIG(status)));
    else if (read(worker->channel, message, WORKER_MESSAGE_BYTES) > 0)
        strings_add(failures, message);

    close(worker->channel);
    worker->pid = 0;
}

/* Passes each interrupt on to the workers, and returns whether there was any. */
static bool wait_for_workers(const Fleet *fleet, Helper *workers, GPtrArray *failures)
{
    bool is_interrupted = false;
    double next_progress_s = 0;
    bool any_runs;

    do {
        bool must_stop = interrupts_take();
        if (must_stop)
            is_interrupted = true;

        any_runs = false;
        for (size_t i = 0; i < fleet->jobs; i++) {
            poll_worker(&workers[i], failures);
            if (!workers[i].pid)
                continue;

            any_runs = true;
            if (must_stop)
                kill(workers[i].pid, SIGTERM);
        }

        if (fleet->on_progress && steady_time_s() >= next_progress_s) {
            show_progress(fleet);
            next_progress_s = steady_time_s() + PROGRESS_EVERY_S;
        }
        pause_for(any_runs ? CHECK_EVERY_S : 0);
    } while (any_runs);

    return is_interrupted;
}

/* Returns a copy of the state, with what holds only for this task added. */
static json_t *leave_call(StateFile *state_file, bool is_interrupted, const GPtrArray *failures,
                          GPtrArray *warnings, GError **error)
{
    g_autoptr(json_t) state = state_file_lock(state_file, error);
    if (!state)
        return NULL;

    g_autoptr(json_t) as_left = json_deep_copy(state);
    json_t *call = json_at(as_left, "call");
    json_object_set_new(call, "interrupted", json_boolean(is_interrupted));
    json_object_set_new(call, "others_go_on", json_boolean(state_file_has_others(state_file)));
    if (failures->len)
        json_object_set_new(call, "failure", json_from_text(failures->pdata[0]));
    call_add_warnings(state, warnings);

    if (!state_file_has_others(state_file))
        call_finish(state);
    state_file_unregister(state_file);
    if (!state_file_commit(state_file, state, error))
        return NULL;
    return g_steal_pointer(&as_left);
}

json_t *fleet_run(const Fleet *fleet, GPtrArray *warnings, GError **error)
{
    interrupts_catch();
    g_autoptr(StateFile) state_file = state_file_open(fleet->folder, error);
    if (!state_file)
        return NULL;
    if (!join_call(fleet, state_file, error))
        return NULL;

    g_autoptr(GPtrArray) failures = strings_new();
    g_autofree Helper *workers = g_new0(Helper, fleet->jobs);
    for (size_t i = 0; i < fleet->jobs; i++) {
        g_autoptr(GError) cause = NULL;
        if (!helper_start(&workers[i], "greenfuzz-fleet", worker_take_jobs, (void *)fleet, &cause))
            strings_add(failures, cause->message);
    }

    bool is_interrupted = wait_for_workers(fleet, workers, failures);
    return leave_call(state_file, is_interrupted, failures, warnings, error);
}
