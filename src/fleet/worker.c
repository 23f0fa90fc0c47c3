#include "fleet/worker.h"

#include "base/process_tree.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fleet/bugs.h"
#include "fleet/call.h"
#include "fleet/reach.h"
#include "fleet/review.h"
#include "fleet/stint.h"

#include <math.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define WAIT_S 0.2
/* A target that only sleeps is charged this share of the time for which it holds a core. */
#define LEAST_CHARGE_SHARE 0.1
#define BLOCKED_TURN_S 1.0
/* A turn is stuck when it has this many crashes, one in so few inputs, and nothing new. */
#define STUCK_CRASHES 5
#define STUCK_INPUTS_A_CRASH 200
#define STUCK_EDGE_GAIN 1.01
/* It is blocked after so many such turns in a row, or at once with so few inputs. */
#define BLOCKING_TURNS 3
#define BLOCKING_INPUTS_A_CRASH 15
#define MAX_ENDINGS 3
#define MAX_WARNINGS 100

typedef struct {
    const Fleet *fleet;
    Board *board;
    size_t seat;
    GPtrArray *warnings;
    bool is_interrupted;

    Job job;
    Stint *stint;    /* NULL unless a fuzzer runs */
    double cpu_s;    /* of this process and all below it, at the last look */
    double billed_s; /* how much of that is in the state */
    double since_s;  /* on the steady clock: when that was */
} Worker;

static double unbilled_cpu_s(Worker *w)
{
    w->cpu_s = MAX(w->cpu_s, process_tree_cpu_s(getpid(), true));
    return w->cpu_s - w->billed_s;
}

static double charge_s(void *data)
{
    Worker *w = data;
    return MAX(unbilled_cpu_s(w), LEAST_CHARGE_SHARE * (steady_time_s() - w->since_s));
}

static void add_to(json_t *object, const char *key, double amount)
{
    json_object_set_new(object, key, json_real(json_number_at(object, key) + amount));
}

static void bill(Worker *w, json_t *state, const Job *job)
{
    json_t *target = call_target(state, job->harness->name);
    double charged_s = charge_s(w), cpu_s = w->cpu_s - w->billed_s;

    add_to(target, "cpu_s", cpu_s);
    add_to(target, "charged_s", charged_s);
    if (job->kind == JOB_TURN) {
        add_to(target, "turns_s", charged_s);
        add_to(json_at(target, "by_ground_s"), ground_names[job->ground], cpu_s);
    }
    w->billed_s = w->cpu_s;
    w->since_s = steady_time_s();

    json_t *warnings = json_at(state, "call.warnings");
    for (guint i = 0; i < w->warnings->len && json_array_size(warnings) < MAX_WARNINGS; i++)
        json_array_append_new(warnings, json_from_text(w->warnings->pdata[i]));
    g_ptr_array_set_size(w->warnings, 0);
}

static void set_aside(json_t *target, const char *state, const char *note)
{
    json_object_set_new(target, "state", json_string(state));
    json_object_set_new(target, "note", json_from_text(note));
}

static bool only_crashes(const Account *account, size_t new_bugs, double inputs_a_crash)
{
    return !new_bugs && account->crashes >= STUCK_CRASHES &&
           account->inputs < inputs_a_crash * account->crashes;
}

static bool is_blocked(const json_t *target, const Account *account, size_t new_bugs)
{
    if (!json_number_at(account->status, "crashes"))
        return false;

    return json_is_true(json_at(target, "crashes_at_once")) ||
           (account->has_ended && !account->inputs) ||
           only_crashes(account, new_bugs, BLOCKING_INPUTS_A_CRASH) ||
           json_number_at(target, "stuck_turns") >= BLOCKING_TURNS;
}

static void judge(json_t *target, const Account *account, size_t new_bugs)
{
    bool has_grown = json_number_at(account->status, "own_edges") >
                     STUCK_EDGE_GAIN * json_number_at(target, "edges");
    if (only_crashes(account, new_bugs, STUCK_INPUTS_A_CRASH) && !has_grown)
        add_to(target, "stuck_turns", 1);
    else if (account->fuzzer_cpu_s >= BLOCKED_TURN_S)
        json_object_del(target, "stuck_turns");

    add_to(target, "endings", account->has_ended);
    if (is_blocked(target, account, new_bugs))
        set_aside(target, "blocked", "it crashes within a few inputs; mend that bug first");
    else if (account->has_ended && (!json_number_at(target, "inputs") ||
                                    json_number_at(target, "endings") >= MAX_ENDINGS))
        set_aside(target, "failed", account->complaint);
}

static void note_figures(json_t *target, const Account *account)
{
    static const char *const keys[] = {"crashes", "timeouts", "ooms", "unexplained"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_is_number(json_at(account->status, keys[i])))
            json_object_set(target, keys[i], json_at(account->status, keys[i]));

    double edges = json_number_at(account->status, "own_edges");
    json_object_set_new(target, "edges", json_real(fmax(edges, json_number_at(target, "edges"))));
}

static bool note_account(Worker *w, json_t *state, const Job *job, const char *reach,
                         GError **error)
{
    g_auto(Account) account = stint_account(w->stint);
    const char *name = job->harness->name;
    json_t *target = call_target(state, name);
    size_t new_bugs = 0;
    if (!bugs_merge(state, w->fleet, name, json_at(account.status, "bug_list"),
                    w->fleet->diff != NULL, &new_bugs, error))
        return false;

    add_to(target, "fuzzer_cpu_s", account.fuzzer_cpu_s);
    add_to(target, "inputs", account.inputs);
    judge(target, &account, new_bugs);
    note_figures(target, &account);
    if (reach && !g_str_equal(json_text_at(target, "reach"), "yes")) {
        json_object_set_new(target, "reach", json_string(reach));
        json_object_set_new(target, "is_young", json_boolean(g_str_equal(reach, "yes")));
    }

    if (account.fuzzer_cpu_s > 0 || new_bugs)
        call_add_sample(state, name, account.fuzzer_cpu_s, (double)new_bugs,
                        json_number_at(target, "edges"));
    return true;
}

static const char *reach_now(const Worker *w, const Job *job)
{
    g_autofree char *folder = fleet_target_folder(w->fleet, job->harness->name);
    return w->fleet->changes ? reach_of_changes(folder, w->fleet->changes) : NULL;
}

static Job next_job(Worker *w, json_t *state)
{
    if (w->is_interrupted) {
        plan_drop_job(state, w->seat);
        return (Job){.kind = JOB_NONE};
    }

    Job job = plan_next_job(state, w->fleet, w->board, w->seat);
    if (job.kind == JOB_TURN &&
        json_is_true(json_at(call_target(state, job.harness->name), "crashes_at_once")))
        job.turn_s = job.longest_s = MIN(job.turn_s, BLOCKED_TURN_S);
    return job;
}

/* The fuzzer goes on if the next turn would be its own anyway. Else it is stopped first, so that
 * its slot is free before another takes it. */
static bool end_turn(Worker *w, GError **error)
{
    bool goes_on = false;
    if (stint_is_running(w->stint)) {
        const char *reach = reach_now(w, &w->job);
        g_autoptr(json_t) state = board_take(w->board, error);
        if (!state || !note_account(w, state, &w->job, reach, error))
            return false;
        bill(w, state, &w->job);

        g_autoptr(json_t) tried = json_deep_copy(state);
        Job next = next_job(w, tried);
        goes_on = next.kind == JOB_TURN && next.harness == w->job.harness;
        if (goes_on)
            w->job = next;
        else
            plan_note_stopping(state, w->seat);
        if (!board_give_back(w->board, goes_on ? tried : state, error))
            return false;
    }
    if (goes_on)
        return true;

    stint_stop(w->stint, &w->is_interrupted);
    unbilled_cpu_s(w);
    const char *reach = reach_now(w, &w->job);
    g_autoptr(json_t) state = board_take(w->board, error);
    if (!state || !note_account(w, state, &w->job, reach, error))
        return false;

    g_clear_pointer(&w->stint, stint_free);
    bill(w, state, &w->job);
    w->job = next_job(w, state);
    return board_give_back(w->board, state, error);
}

/* `news` is set in the job's target, and may be NULL. */
static bool end_job(Worker *w, json_t *news, GError **error)
{
    g_autoptr(json_t) state = board_take(w->board, error);
    if (!state)
        return false;

    if (news) {
        json_object_update(call_target(state, w->job.harness->name), news);
        bill(w, state, &w->job);
    }
    w->since_s = steady_time_s();
    w->job = next_job(w, state);
    return board_give_back(w->board, news || w->job.harness ? state : NULL, error);
}

static bool take_turn(Worker *w, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!w->stint)
        w->stint = stint_start(w->fleet, &w->job, w->warnings, &cause);
    if (!w->stint) {
        g_autoptr(json_t) news = json_object();
        set_aside(news, "failed", cause->message);
        return end_job(w, news, error);
    }

    stint_run_turn(w->stint, &w->job, charge_s, w, &w->is_interrupted);
    return end_turn(w, error);
}

static bool do_job(Worker *w, GError **error)
{
    w->is_interrupted |= !w->stint && interrupts_take();
    if (w->job.kind == JOB_WAIT || (w->is_interrupted && !w->stint)) {
        pause_for(w->is_interrupted ? 0 : WAIT_S);
        return end_job(w, NULL, error);
    }
    if (w->job.kind == JOB_TURN)
        return take_turn(w, error);

    g_autoptr(json_t) news = review_target(w->fleet, w->board, w->job.harness, w->warnings, error);
    return news && end_job(w, news, error);
}

void worker_take_jobs(int channel, void *fleet)
{
    g_autoptr(GError) error = NULL;
    Worker w = {.fleet = fleet, .warnings = strings_new()};

    w.board = board_open(w.fleet->folder, &error);
    if (w.board) {
        w.seat = board_sit(w.board);
        for (bool is_fine = end_job(&w, NULL, &error); is_fine && w.job.kind != JOB_NONE;)
            is_fine = do_job(&w, &error);
    }

    if (error)
        send(channel, error->message, MIN(strlen(error->message), WORKER_MESSAGE_BYTES),
             MSG_NOSIGNAL);
}
