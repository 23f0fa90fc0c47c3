#include "fuzz/fleet/plan.h"

#include "base/text.h"
#include "fuzz/fleet/call.h"

#include <math.h>

/* A fuzzer takes about a second to start and stop. */
#define SHORTEST_TURN_S 1.0
#define USUAL_TURN_S 60.0
/* An equal share of the budget, and a bug's worth, each last for at least so many first turns. */
#define TURNS_A_SHARE 5
#define TURNS_A_WORTH 10
/* A turn that must grow does so by this share at a time. */
#define EXTENSION_SHARE 0.1
#define SHORTEST_EXTENSION_S 0.01
/* The share of the budget for trying targets that may not reach the change. */
#define TRYING_SHARE 0.25
/* A rest of the budget below this share is too little for a turn. */
#define LEFT_OVER_SHARE 0.01

/* What the living workers are doing on one target. */
typedef struct {
    double reserved_s;
    size_t workers;
} Load;

static char *job_key(size_t process_number)
{
    return g_strdup_printf("%zu", process_number);
}

void plan_drop_job(json_t *state, size_t process_number)
{
    g_autofree char *key = job_key(process_number);
    json_object_del(json_at(state, "call.jobs"), key);
}

void plan_note_stopping(json_t *state, size_t process_number)
{
    g_autofree char *key = job_key(process_number);
    json_t *job = json_object_get(json_at(state, "call.jobs"), key);
    json_object_del(job, "turn_s");
}

static Load load_of(const json_t *state, const char *name)
{
    json_t *jobs = json_at(state, "call.jobs");
    Load load = {0};

    for (void *at = json_object_iter(jobs); at; at = json_object_iter_next(jobs, at)) {
        const json_t *job = json_object_iter_value(at);
        if (!g_str_equal(json_text_at(job, "target"), name))
            continue;

        load.workers++;
        load.reserved_s += json_number_at(job, "turn_s");
    }
    return load;
}

static bool slot_is_taken(const json_t *state, const char *name, size_t slot)
{
    json_t *jobs = json_at(state, "call.jobs");

    for (void *at = json_object_iter(jobs); at; at = json_object_iter_next(jobs, at)) {
        const json_t *job = json_object_iter_value(at);
        if (g_str_equal(json_text_at(job, "target"), name) &&
            json_number_at(job, "slot") == (double)slot)
            return true;
    }
    return false;
}

static void drop_dead_jobs(json_t *state, const StateFile *state_file)
{
    json_t *jobs = json_at(state, "call.jobs");
    void *at = json_object_iter(jobs);

    while (at) {
        /* Deleting a job would invalidate an iterator that still points at it. */
        const char *key = json_object_iter_key(at);
        at = json_object_iter_next(jobs, at);

        size_t process_number = g_ascii_strtoull(key, NULL, 10);
        if (!state_file_is_registered(state_file, process_number))
            json_object_del(jobs, key);
    }
}

static Relevance relevance_of(const char *reach)
{
    if (g_str_equal(reach, "unknown"))
        return RELEVANCE_UNKNOWN;
    if (g_str_equal(reach, "no"))
        return RELEVANCE_LOW;
    return RELEVANCE_HIGH;
}

SharingTarget plan_sharing_target(const json_t *state, const char *name)
{
    const json_t *target = call_target(state, name);
    return (SharingTarget){.past = call_past(state, name),
                           .spent_s = json_number_at(target, "turns_s"),
                           .relevance = relevance_of(json_text_at(target, "reach")),
                           .is_available = g_str_equal(json_text_at(target, "state"), "ready")};
}

/* A turn under way counts as taken, and as having found nothing. */
static void add_reserved_time(SharingTarget *target, double reserved_s)
{
    target->spent_s += reserved_s;
    target->past.age_s += reserved_s;
    if (!target->past.samples)
        target->past.edge_growth = NAN;
}

/* `sharers` is the number of targets among which most of the budget is shared. */
static double shortest_turn_s(const Fleet *fleet, Relevance relevance, size_t sharers)
{
    double equal_share_s = fleet->budget_s / (double)MAX(sharers, 1);
    double turn_s = MIN(equal_share_s / TURNS_A_SHARE, USUAL_TURN_S);

    if (relevance != RELEVANCE_HIGH)
        turn_s = MIN(turn_s, TRYING_SHARE * fleet->budget_s / fleet->harnesses->len);
    if (fleet->sharing.worth_s > 0)
        turn_s = MIN(turn_s, fleet->sharing.worth_s / TURNS_A_WORTH);
    return MAX(turn_s, SHORTEST_TURN_S);
}

/* JOB_WAIT while other workers prepare the last targets, and JOB_NONE once all are prepared. */
static Job next_preparation(const json_t *state, const Fleet *fleet)
{
    Job job = {.kind = JOB_NONE};

    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const Harness *harness = fleet_harness(fleet, i);
        if (!g_str_equal(json_text_at(call_target(state, harness->name), "state"), "new"))
            continue;

        if (load_of(state, harness->name).workers == 0)
            return (Job){.kind = JOB_PREPARE, .harness = harness};
        job.kind = JOB_WAIT;
    }
    return job;
}

/* What is neither spent nor reserved for a turn under way. */
static double free_budget_s(const json_t *state, const Fleet *fleet)
{
    json_t *jobs = json_at(state, "call.jobs");
    double free_s = fleet->budget_s - call_spent_s(state);

    for (void *at = json_object_iter(jobs); at; at = json_object_iter_next(jobs, at))
        free_s -= json_number_at(json_object_iter_value(at), "turn_s");
    return free_s;
}

bool plan_extend_turn(json_t *state, const Fleet *fleet, size_t process_number, Job *job)
{
    double step_s = MAX(EXTENSION_SHARE * job->turn_s, SHORTEST_TURN_S);
    double room_s = fmin(job->longest_s - job->turn_s, free_budget_s(state, fleet));
    if (room_s < SHORTEST_EXTENSION_S)
        return false;

    job->turn_s += MIN(step_s, room_s);

    g_autofree char *key = job_key(process_number);
    json_t *stored = json_object_get(json_at(state, "call.jobs"), key);
    json_object_set_new(stored, "turn_s", json_real(job->turn_s));
    return true;
}

static Job next_turn(const json_t *state, const Fleet *fleet)
{
    size_t count = fleet->harnesses->len;
    g_autofree SharingTarget *targets = g_new(SharingTarget, count);
    double left_s = free_budget_s(state, fleet);
    size_t sharers = 0;

    for (size_t i = 0; i < count; i++) {
        const char *name = fleet_harness(fleet, i)->name;
        double reserved_s = load_of(state, name).reserved_s;
        targets[i] = plan_sharing_target(state, name);
        add_reserved_time(&targets[i], reserved_s);

        if (targets[i].is_available && targets[i].relevance == RELEVANCE_HIGH)
            sharers++;
    }
    if (left_s <= MIN(LEFT_OVER_SHARE * fleet->budget_s, SHORTEST_TURN_S))
        return (Job){.kind = JOB_NONE};

    TurnReason reason;
    gssize chosen = sharing_choose(&fleet->sharing, targets, count, &reason);
    if (chosen < 0) {
        /* What a turn under way finds may make its target worth more time. */
        bool others_have_jobs = json_object_size(json_at(state, "call.jobs")) > 0;
        return (Job){.kind = others_have_jobs ? JOB_WAIT : JOB_NONE};
    }

    const SharingTarget *target = &targets[chosen];
    double turn_s = sharing_turn_s(target, shortest_turn_s(fleet, target->relevance, sharers));
    double longest_s = MAX(turn_s, fleet->budget_s / (double)count);
    return (Job){.kind = JOB_TURN,
                 .harness = fleet_harness(fleet, chosen),
                 .reason = reason,
                 .turn_s = MIN(turn_s, left_s),
                 .longest_s = MIN(longest_s, left_s)};
}

Job plan_next_job(json_t *state, const Fleet *fleet, const StateFile *state_file,
                  size_t process_number)
{
    g_autofree char *key = job_key(process_number);
    json_t *jobs = json_at(state, "call.jobs");
    g_autoptr(json_t) last = json_incref(json_object_get(jobs, key));

    /* A process does not see itself as registered, so this drops our own last job too. */
    drop_dead_jobs(state, state_file);

    Job job = next_preparation(state, fleet);
    if (job.kind == JOB_NONE)
        job = next_turn(state, fleet);
    if (!job.harness)
        return job;

    /* A worker that stays on its target keeps its slot, so that its fuzzer can go on. */
    if (g_str_equal(json_text_at(last, "target"), job.harness->name))
        job.slot = (size_t)CLAMP(json_number_at(last, "slot"), 0, G_MAXINT);
    while (slot_is_taken(state, job.harness->name, job.slot))
        job.slot++;

    json_object_set_new(jobs, key,
                        json_pack("{ss si sf}", "target", job.harness->name, "slot", (int)job.slot,
                                  "turn_s", job.turn_s));
    return job;
}
