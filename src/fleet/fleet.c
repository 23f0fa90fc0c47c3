#include "fleet/fleet.h"

#include "base/helper.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fleet/board.h"
#include "fleet/call.h"
#include "fleet/worker.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_EVERY_S 2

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
static bool join_call(const Fleet *fleet, Board *board, GError **error)
{
    for (;;) {
        g_autoptr(json_t) state = board_take(board, error);
        if (!state)
            return false;

        if (call_join(state, fleet, board_has_others(board))) {
            board_sit(board);
            return board_give_back(board, state, error);
        }

        board_give_back(board, NULL, NULL);
        tell(fleet, "Waiting for another call on this folder to end");
        pause_for(1);
        if (interrupts_take())
            return fail(error, "%s: another call is still at work", fleet->folder);
    }
}

static void show_progress(const Fleet *fleet)
{
    g_autoptr(json_t) state = board_read(fleet->folder, NULL);
    g_autofree char *text = g_strdup_printf("%.0f%% of the budget is spent; bugs: %zu",
                                            100 * call_spent_s(state) / fleet->budget_s,
                                            json_object_size(json_at(state, "bugs")));
    tell(fleet, text);
}

/* Returns whether it still runs. */
static bool check_worker(Helper *worker, GPtrArray *failures)
{
    int status;
    if (!worker->pid || waitpid(worker->pid, &status, WNOHANG) == 0)
        return worker->pid != 0;

    char message[WORKER_MESSAGE_BYTES + 1] = {0};
    if (WIFSIGNALED(status))
        warning_add(failures, "a worker was ended by a signal: %s", g_strsignal(WTERMSIG(status)));
    else if (read(worker->channel, message, WORKER_MESSAGE_BYTES) > 0)
        strings_add(failures, message);

    close(worker->channel);
    worker->pid = 0;
    return false;
}

/* Returns whether it was interrupted. */
static bool wait_for_workers(const Fleet *fleet, Helper *workers, GPtrArray *failures)
{
    bool is_interrupted = false;
    double next_progress_s = 0;

    for (size_t running = 1; running > 0;) {
        bool must_stop = interrupts_take();
        is_interrupted |= must_stop;
        running = 0;
        for (size_t i = 0; i < fleet->jobs; i++) {
            running += check_worker(&workers[i], failures);
            if (must_stop && workers[i].pid)
                kill(workers[i].pid, SIGTERM);
        }

        if (fleet->on_progress && steady_time_s() >= next_progress_s) {
            show_progress(fleet);
            next_progress_s = steady_time_s() + PROGRESS_EVERY_S;
        }
        pause_for(running ? 0.1 : 0);
    }
    return is_interrupted;
}

json_t *fleet_run(const Fleet *fleet, GPtrArray *warnings, GError **error)
{
    interrupts_catch();
    g_autoptr(Board) board = board_open(fleet->folder, error);
    if (!board || !join_call(fleet, board, error))
        return NULL;

    g_autoptr(GPtrArray) failures = strings_new();
    g_autofree Helper *workers = g_new0(Helper, fleet->jobs);
    for (size_t i = 0; i < fleet->jobs; i++) {
        g_autoptr(GError) cause = NULL;
        if (!helper_start(&workers[i], "greenfuzz-fleet", worker_take_jobs, (void *)fleet, &cause))
            strings_add(failures, cause->message);
    }
    bool is_interrupted = wait_for_workers(fleet, workers, failures);

    g_autoptr(json_t) state = board_take(board, error);
    if (!state)
        return NULL;

    g_autoptr(json_t) as_left = json_deep_copy(state);
    json_t *call = json_at(as_left, "call");
    json_object_set_new(call, "interrupted", json_boolean(is_interrupted));
    json_object_set_new(call, "others_go_on", json_boolean(board_has_others(board)));
    if (failures->len)
        json_object_set_new(call, "failure", json_from_text(failures->pdata[0]));
    call_add_warnings(state, warnings);

    if (!board_has_others(board))
        call_finish(state);
    board_stand(board);
    return board_give_back(board, state, error) ? g_steal_pointer(&as_left) : NULL;
}
