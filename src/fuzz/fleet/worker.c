#include "fuzz/fleet/worker.h"

#include "base/process_tree.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fuzz/fleet/bugs.h"
#include "fuzz/fleet/call.h"
#include "fuzz/fleet/fuzzer_run.h"
#include "fuzz/fleet/health.h"
#include "fuzz/fleet/prepare.h"
#include "fuzz/fleet/reach.h"

#include <math.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define WAIT_S 0.2
/* A target that only sleeps is charged this share of the time for which it holds a core. */
#define LEAST_CHARGE_SHARE 0.1
#define MAX_WARNINGS 100

/* The keys of a target's "by_ground_s", which splits its CPU time by the reason for each turn. */
static const char *const reason_keys[N_TURN_REASONS] = {
    [TURN_FIRST] = "first_turn",
    [TURN_BELOW_FLOOR] = "floor",
    [TURN_CHEAPEST] = "cheapest",
    [TURN_EQUAL] = "equal",
};

typedef struct {
    const Fleet *fleet;
    StateFile *state_file;
    size_t process_number;
    GPtrArray *warnings; /* that are not yet in the state */
    bool is_interrupted;

    Job job;
    FuzzerRun *run;        /* NULL unless a fuzzer runs */
    double cpu_s;          /* of this process and all below it, when last measured */
    double recorded_cpu_s; /* how much of that is in the state */
    double since_s;        /* on the steady clock: when the time that is not yet charged began */
} Worker;

/* Returns the CPU time that is not yet in the state. */
static double measure_cpu_s(Worker *worker)
{
    worker->cpu_s = fmax(worker->cpu_s, process_tree_cpu_s(getpid(), true));
    return worker->cpu_s - worker->recorded_cpu_s;
}

/* What the budget is still to be charged for the present job. `data` is the Worker. */
static double charge_s(void *data)
{
    Worker *worker = data;
    return fmax(measure_cpu_s(worker), LEAST_CHARGE_SHARE * (steady_time_s() - worker->since_s));
}

static void record_warnings(Worker *worker, json_t *state)
{
    json_t *stored = json_at(state, "call.warnings");

    for (guint i = 0; i < worker->warnings->len && json_array_size(stored) < MAX_WARNINGS; i++)
        json_array_append_new(stored, json_from_text(worker->warnings->pdata[i]));
    g_ptr_array_set_size(worker->warnings, 0);
}

/* Charges the job's target for the time since the last charge, and hands in the job's warnings. */
static void charge_job(Worker *worker, json_t *state)
{
    const Job *job = &worker->job;
    json_t *target = call_target(state, job->harness->name);
    double charged_s = charge_s(worker);
    double cpu_s = worker->cpu_s - worker->recorded_cpu_s;

    call_add_to(target, "cpu_s", cpu_s);
    call_add_to(target, "charged_s", charged_s);
    if (job->kind == JOB_TURN) {
        call_add_to(target, "turns_s", charged_s);
        call_add_to(json_at(target, "by_ground_s"), reason_keys[job->reason], cpu_s);
    }

    worker->recorded_cpu_s = worker->cpu_s;
    worker->since_s = steady_time_s();
    record_warnings(worker, state);
}

static void record_counts(json_t *target, const json_t *status)
{
    static const char *const keys[] = {"crashes", "timeouts", "ooms", "unexplained"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_is_number(json_at(status, keys[i])))
            json_object_set(target, keys[i], json_at(status, keys[i]));

    double edges = fmax(json_number_at(status, "own_edges"), json_number_at(target, "edges"));
    json_object_set_new(target, "edges", json_real(edges));
}

/* `reach` is NULL unless a change is fuzzed. A target that has reached it once stays so. */
static void record_reach(json_t *target, const char *reach)
{
    if (!reach || g_str_equal(json_text_at(target, "reach"), "yes"))
        return;

    json_object_set_new(target, "reach", json_string(reach));
    json_object_set_new(target, "is_young", json_boolean(g_str_equal(reach, "yes")));
}

static bool record_turn(Worker *worker, json_t *state, const char *reach, GError **error)
{
    g_auto(TurnReport) report = fuzzer_run_report(worker->run);
    const char *name = worker->job.harness->name;
    json_t *target = call_target(state, name);

    const json_t *found = json_at(report.status, "bug_list");
    bool is_of_diff = worker->fleet->diff != NULL;
    size_t new_bugs = 0;
    if (!bugs_merge(state, worker->fleet, name, found, is_of_diff, &new_bugs, error))
        return false;

    call_add_to(target, "fuzzer_cpu_s", report.fuzzer_cpu_s);
    call_add_to(target, "inputs", report.inputs);
    health_check(target, &report, new_bugs);
    record_counts(target, report.status);
    record_reach(target, reach);

    if (report.fuzzer_cpu_s > 0 || new_bugs > 0)
        call_add_sample(state, name, report.fuzzer_cpu_s, (double)new_bugs,
                        json_number_at(target, "edges"));
    return true;
}

/* Returns the state, locked, with what the fuzzer has done since its last report. */
static json_t *lock_and_record_turn(Worker *worker, GError **error)
{
    const Fleet *fleet = worker->fleet;
    const char *reach = NULL;
    if (fleet->changes) {
        g_autofree char *folder = fleet_target_folder(fleet, worker->job.harness->name);
        reach = reach_of_changes(folder, fleet->changes);
    }

    g_autoptr(json_t) state = state_file_lock(worker->state_file, error);
    if (!state)
        return NULL;
    if (!record_turn(worker, state, reach, error))
        return NULL;
    return g_steal_pointer(&state);
}

static Job next_job(Worker *worker, json_t *state)
{
    if (worker->is_interrupted) {
        plan_drop_job(state, worker->process_number);
        return (Job){.kind = JOB_NONE};
    }

    Job job = plan_next_job(state, worker->fleet, worker->state_file, worker->process_number);
    if (job.kind != JOB_TURN)
        return job;

    const json_t *target = call_target(state, job.harness->name);
    if (json_is_true(json_at(target, "crashes_at_once"))) {
        job.turn_s = MIN(job.turn_s, HEALTH_CHECK_TURN_S);
        job.longest_s = job.turn_s;
    }
    return job;
}

/* Takes the next turn if that is on the same target, and then sets `goes_on`. It is planned on a
 * copy of the state, which is thrown away if the turn is another target's. */
static bool try_to_go_on(Worker *worker, bool *goes_on, GError **error)
{
    g_autoptr(json_t) state = lock_and_record_turn(worker, error);
    if (!state)
        return false;
    charge_job(worker, state);

    g_autoptr(json_t) planned = json_deep_copy(state);
    Job next = next_job(worker, planned);
    *goes_on = next.kind == JOB_TURN && next.harness == worker->job.harness;
    if (*goes_on) {
        worker->job = next;
        return state_file_commit(worker->state_file, planned, error);
    }

    plan_note_stopping(state, worker->process_number);
    return state_file_commit(worker->state_file, state, error);
}

/* The fuzzer is stopped before the next job is taken, so that its slot is free for another. */
static bool stop_fuzzer(Worker *worker, GError **error)
{
    fuzzer_run_stop(worker->run, &worker->is_interrupted);
    measure_cpu_s(worker);

    g_autoptr(json_t) state = lock_and_record_turn(worker, error);
    if (!state)
        return false;

    g_clear_pointer(&worker->run, fuzzer_run_free);
    charge_job(worker, state);
    worker->job = next_job(worker, state);
    return state_file_commit(worker->state_file, state, error);
}

/* Ends a job that ran no fuzzer, and takes the next. `update` has keys to set in the job's target,
 * and is NULL if nothing was done. */
static bool end_job(Worker *worker, json_t *update, GError **error)
{
    g_autoptr(json_t) state = state_file_lock(worker->state_file, error);
    if (!state)
        return false;

    if (update) {
        json_object_update(call_target(state, worker->job.harness->name), update);
        charge_job(worker, state);
    }
    worker->since_s = steady_time_s();
    worker->job = next_job(worker, state);

    if (update || worker->job.harness)
        return state_file_commit(worker->state_file, state, error);

    state_file_unlock(worker->state_file);
    return true;
}

/* A turn that ended while the fuzzer loads its corpus would have fuzzed nothing, so it grows. */
static bool fuzz_for_turn(Worker *worker, GError **error)
{
    for (;;) {
        fuzzer_run_turn(worker->run, &worker->job, charge_s, worker, &worker->is_interrupted);
        if (!fuzzer_run_is_loading(worker->run))
            return true;

        g_autoptr(json_t) state = state_file_lock(worker->state_file, error);
        if (!state)
            return false;

        if (!plan_extend_turn(state, worker->fleet, worker->process_number, &worker->job)) {
            state_file_unlock(worker->state_file);
            return true;
        }
        if (!state_file_commit(worker->state_file, state, error))
            return false;
    }
}

static bool take_turn(Worker *worker, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!worker->run)
        worker->run = fuzzer_run_start(worker->fleet, &worker->job, worker->warnings, &cause);
    if (!worker->run) {
        g_autoptr(json_t) update = json_object();
        health_set_aside(update, "failed", cause->message);
        return end_job(worker, update, error);
    }

    if (!fuzz_for_turn(worker, error))
        return false;

    if (fuzzer_run_is_fuzzing(worker->run)) {
        bool goes_on = false;
        if (!try_to_go_on(worker, &goes_on, error))
            return false;
        if (goes_on)
            return true;
    }
    return stop_fuzzer(worker, error);
}

static bool do_job(Worker *worker, GError **error)
{
    /* While a fuzzer runs, its campaign must get the interrupts. */
    if (!worker->run && interrupts_take())
        worker->is_interrupted = true;

    if (worker->job.kind == JOB_WAIT || (worker->is_interrupted && !worker->run)) {
        pause_for(worker->is_interrupted ? 0 : WAIT_S);
        return end_job(worker, NULL, error);
    }
    if (worker->job.kind == JOB_TURN)
        return take_turn(worker, error);

    g_autoptr(json_t) update = prepare_target(worker->fleet, worker->state_file,
                                              worker->job.harness, worker->warnings, error);
    if (!update)
        return false;
    return end_job(worker, update, error);
}

static bool do_all_jobs(Worker *worker, GError **error)
{
    worker->state_file = state_file_open(worker->fleet->folder, error);
    if (!worker->state_file)
        return false;
    worker->process_number = state_file_register(worker->state_file);

    /* There is no job to end yet, so this only takes the first. */
    if (!end_job(worker, NULL, error))
        return false;

    while (worker->job.kind != JOB_NONE)
        if (!do_job(worker, error))
            return false;
    return true;
}

void worker_take_jobs(int channel, void *fleet)
{
    g_autoptr(GError) error = NULL;
    Worker worker = {.fleet = fleet, .warnings = strings_new()};

    do_all_jobs(&worker, &error);
    if (error)
        send(channel, error->message, MIN(strlen(error->message), WORKER_MESSAGE_BYTES),
             MSG_NOSIGNAL);
}
