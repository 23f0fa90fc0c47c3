#include "fuzz/fleet/task.h"

#include "base/helper.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fuzz/campaign/startup.h"
#include "fuzz/fleet/call.h"
#include "fuzz/fleet/intake.h"
#include "fuzz/fleet/regroup.h"
#include "fuzz/fleet/worker.h"
#include "stopping/timeline/settings.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOIN_RETRY_S 1
#define CHECK_EVERY_S 0.05
#define PROGRESS_EVERY_S 2

static void tell(const Fleet *fleet, const char *text)
{
    if (fleet->on_progress)
        fleet->on_progress(text);
}

static bool join_call(Task *task, GError **error)
{
    StateFile *file = task->state_file;

    for (;;) {
        g_autoptr(FleetState) state = state_file_lock(file, error);
        if (!state)
            return false;

        if (call_join(state, task->fleet, roster_has_others(file->roster))) {
            if (!regroup_if_due(state, task->fleet, error)) {
                state_file_unlock(file);
                return false;
            }

            triage_apply(task->fleet->triage, state->store);
            roster_join(file->roster);
            return state_file_commit(file, state, error);
        }

        state_file_unlock(file);
        tell(task->fleet, "Waiting for another call on this folder to end");
        pause_for(JOIN_RETRY_S);
        if (interrupts_take())
            return fail(error, "%s: another call is still at work", task->fleet->folder);
    }
}

Task *task_join(const Fleet *fleet, GError **error)
{
    interrupts_catch();

    g_autoptr(Task) task = g_new(Task, 1);
    *task = (Task){.fleet = fleet, .state_file = state_file_open(fleet->folder, error)};
    if (!task->state_file || !join_call(task, error))
        return NULL;
    return g_steal_pointer(&task);
}

void task_free(Task *task)
{
    if (!task)
        return;

    state_file_free(task->state_file);
    fleet_state_free(task->state);
    g_free(task->end.failure);
    g_free(task);
}

static void show_progress(const Fleet *fleet)
{
    g_autoptr(FleetState) state = state_file_read(fleet->folder, NULL);
    if (!state)
        return;

    double spent_s = call_spent_s(&state->call);
    g_autofree char *text =
        g_strdup_printf("%.0f%% of the budget is spent; bugs: %u", 100 * spent_s / fleet->budget_s,
                        state->store->bugs->len);
    tell(fleet, spent_s > 0 ? text : "Running the stored inputs");
}

static void note_failure(Task *task, const char *cause)
{
    if (!task->end.failure)
        task->end.failure = g_strdup(cause);
}

/* Reaps the worker if it has ended, and notes why if it failed. Its pid is then 0. */
static void poll_worker(Task *task, Helper *worker)
{
    /* With SIGCHLD ignored, a worker that has ended leaves no status. */
    int status = 0;
    if (!worker->pid || waitpid(worker->pid, &status, WNOHANG) == 0)
        return;

    char message[WORKER_MESSAGE_BYTES + 1] = {0};
    if (WIFSIGNALED(status))
        g_snprintf(message, sizeof message, "a worker was ended by a signal: %s",
                   g_strsignal(WTERMSIG(status)));
    if (*message || read(worker->channel, message, WORKER_MESSAGE_BYTES) > 0)
        note_failure(task, message);

    close(worker->channel);
    worker->pid = 0;
}

/* Passes each interrupt on to the workers. */
static void wait_for_workers(Task *task, Helper *workers)
{
    const Fleet *fleet = task->fleet;
    double next_progress_s = 0;
    bool any_runs;

    do {
        bool must_stop = interrupts_take();
        if (must_stop)
            task->end.is_interrupted = true;

        any_runs = false;
        for (size_t i = 0; i < fleet->jobs; i++) {
            poll_worker(task, &workers[i]);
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
}

static void run_workers(Task *task)
{
    const Fleet *fleet = task->fleet;
    g_autofree Helper *workers = g_new0(Helper, fleet->jobs);

    for (size_t i = 0; i < fleet->jobs; i++) {
        g_autoptr(GError) cause = NULL;
        if (!helper_start(&workers[i], "greenfuzz-fleet", worker_take_jobs, (void *)fleet, &cause))
            note_failure(task, cause->message);
    }
    wait_for_workers(task, workers);
}

/* No worker opens such a target's campaign, which may hold values that must no longer be stored. */
static void upgrade_absent(const Fleet *fleet, const char *name, GPtrArray *warnings)
{
    g_autofree char *folder = fleet_target_folder(fleet, name);
    g_autoptr(GError) cause = NULL;

    if (settings_exist(folder) && !startup_upgrade_folder(folder, NULL, &cause))
        warning_add(warnings, "%s", cause->message);
}

bool task_work(Task *task, GPtrArray *warnings, GError **error)
{
    run_workers(task);

    task->state = state_file_lock(task->state_file, error);
    if (!task->state)
        return false;

    for (guint i = 0; i < task->state->call.warnings->len; i++)
        strings_add(warnings, task->state->call.warnings->pdata[i]);

    task->end.others_go_on = roster_has_others(task->state_file->roster);
    if (task->end.others_go_on) {
        roster_leave(task->state_file->roster);
        state_file_unlock(task->state_file);
        return true;
    }

    /* A worker that was killed, in this call or the last, may have left crashes in a campaign. */
    for (guint i = 0; i < task->state->targets->len; i++) {
        const KeptTarget *target = task->state->targets->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (!intake_campaign(task->state, task->fleet, target->name, &cause))
            note_failure(task, cause->message);
        if (!call_target(task->state, target->name))
            upgrade_absent(task->fleet, target->name, warnings);
    }

    triage_apply(task->fleet->triage, task->state->store);
    triage_check_use(task->fleet->triage, task->state->store, task->fleet->folder, warnings);
    return true;
}

bool task_note_reported(Task *task, GError **error)
{
    task->state->call.is_reported = true;
    roster_leave(task->state_file->roster);
    return state_file_commit(task->state_file, task->state, error);
}
