#include "fleet/plan.h"

#include "base/text.h"
#include "fleet/call.h"

#include <math.h>

/* A fuzzer takes about a second to start and stop. */
#define SHORTEST_TURN_S 1.0
#define USUAL_TURN_S 60.0
#define TURNS_A_SHARE 5
#define TURNS_A_WORTH 10
/* Of the budget: for trying targets that may not reach the change, and too little for a turn. */
#define TRYING_SHARE 0.25
#define LEFT_OVER_SHARE 0.01

const char *const ground_names[N_TURN_REASONS] = {"first_turn", "floor", "cheapest", "equal"};

/* What the living workers are doing on one target. */
typedef struct {
    double promised_s;
    size_t workers;
} Load;

void plan_drop_job(json_t *state, size_t seat)
{
    g_autofree char *key = g_strdup_printf("%zu", seat);
    json_object_del(json_at(state, "call.jobs"), key);
}

void plan_note_stopping(json_t *state, size_t seat)
{
    g_autofree char *key = g_strdup_printf("%zu", seat);
    json_object_del(json_object_get(json_at(state, "call.jobs"), key), "turn_s");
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
        load.promised_s += json_number_at(job, "turn_s");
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

static void drop_dead_jobs(json_t *state, const Board *board)
{
    json_t *jobs = json_at(state, "call.jobs"), *job;
    const char *seat;
    void *next;

    json_object_foreach_safe(jobs, next, seat,
                             job) if (!board_is_taken(board, g_ascii_strtoull(seat, NULL, 10)))
        json_object_del(jobs, seat);
}

SharingTarget plan_claimant(const json_t *state, const char *name)
{
    const json_t *target = call_target(state, name);
    const char *reach = json_text_at(target, "reach");
    SharingTarget claimant = {.past = call_past(state, name),
                              .spent_s = json_number_at(target, "turns_s"),
                              .is_available = g_str_equal(json_text_at(target, "state"), "ready")};

    if (g_str_equal(reach, "unknown"))
        claimant.relevance = RELEVANCE_UNKNOWN;
    else if (g_str_equal(reach, "no"))
        claimant.relevance = RELEVANCE_LOW;
    return claimant;
}

static double shortest_turn_s(const Fleet *fleet, Relevance relevance, size_t sharers)
{
    double turn_s = MIN(fleet->budget_s / (double)MAX(sharers, 1) / TURNS_A_SHARE, USUAL_TURN_S);
    if (relevance != RELEVANCE_HIGH)
        turn_s = MIN(turn_s, TRYING_SHARE * fleet->budget_s / fleet->harnesses->len);
    if (fleet->sharing.worth_s > 0)
        turn_s = MIN(turn_s, fleet->sharing.worth_s / TURNS_A_WORTH);
    return MAX(turn_s, SHORTEST_TURN_S);
}

static Job next_review(const json_t *state, const Fleet *fleet)
{
    Job job = {.kind = JOB_NONE};

    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const Harness *harness = fleet->harnesses->pdata[i];
        if (!g_str_equal(json_text_at(call_target(state, harness->name), "state"), "new"))
            continue;
        if (!load_of(state, harness->name).workers)
            return (Job){.kind = JOB_REVIEW, .harness = harness};
        job.kind = JOB_WAIT;
    }
    return job;
}

static Job next_turn(const json_t *state, const Fleet *fleet)
{
    size_t count = fleet->harnesses->len, sharers = 0;
    g_autofree SharingTarget *claimants = g_new(SharingTarget, count);
    double left_s = fleet->budget_s - call_spent_s(state);

    /* A turn under way counts as taken, and as having found nothing. */
    for (size_t i = 0; i < count; i++) {
        const char *name = ((Harness *)fleet->harnesses->pdata[i])->name;
        double promised_s = load_of(state, name).promised_s;
        claimants[i] = plan_claimant(state, name);
        claimants[i].spent_s += promised_s;
        claimants[i].past.age_s += promised_s;
        if (!claimants[i].past.samples)
            claimants[i].past.edge_growth = NAN;

        left_s -= promised_s;
        sharers += claimants[i].is_available && claimants[i].relevance == RELEVANCE_HIGH;
    }

    Job job = {.kind = JOB_TURN};
    gssize chosen = sharing_choose(&fleet->sharing, claimants, count, &job.ground);
    bool is_spent = left_s <= MIN(LEFT_OVER_SHARE * fleet->budget_s, SHORTEST_TURN_S);
    if (is_spent || chosen < 0) {
        bool may_get_more = !is_spent && json_object_size(json_at(state, "call.jobs")) > 0;
        return (Job){.kind = may_get_more ? JOB_WAIT : JOB_NONE};
    }

    const SharingTarget *claimant = &claimants[chosen];
    double turn_s = sharing_turn_s(claimant, shortest_turn_s(fleet, claimant->relevance, sharers));
    job.harness = fleet->harnesses->pdata[chosen];
    job.turn_s = MIN(turn_s, left_s);
    job.longest_s = MIN(MAX(turn_s, fleet->budget_s / (double)count), left_s);
    return job;
}

Job plan_next_job(json_t *state, const Fleet *fleet, const Board *board, size_t seat)
{
    g_autofree char *key = g_strdup_printf("%zu", seat);
    g_autoptr(json_t) last = json_incref(json_object_get(json_at(state, "call.jobs"), key));

    /* Our own lock does not show, so this drops our last job too. */
    drop_dead_jobs(state, board);
    Job job = next_review(state, fleet);
    if (job.kind == JOB_NONE)
        job = next_turn(state, fleet);
    if (!job.harness)
        return job;

    if (g_str_equal(json_text_at(last, "target"), job.harness->name))
        job.slot = (size_t)json_number_at(last, "slot");
    while (slot_is_taken(state, job.harness->name, job.slot))
        job.slot++;

    json_object_set_new(json_at(state, "call.jobs"), key,
                        json_pack("{ss si sf}", "target", job.harness->name, "slot", (int)job.slot,
                                  "turn_s", job.turn_s));
    return job;
}
