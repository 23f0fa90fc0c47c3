#include "fuzz/fleet/upkeep.h"

#include "fuzz/bugs/verdict.h"
#include "fuzz/fleet/call.h"
#include "fuzz/fleet/history.h"

#include <math.h>

/* A call must end within 5% of its budget or 30 s, and its last turns run on a little. */
#define SLACK_SHARE 0.03
#define LEAST_SLACK_S 20.0
/* What starting a fuzzer costs apart from its corpus. */
#define START_S 0.2

/* A corpus is pruned when it has grown by the first factor, and has been fuzzed for so many times
 * what that and a new start cost. After its first call, the second factor is enough. */
#define PRUNING_GROWTH 1.2
#define PRUNING_PAYS_AFTER 20
#define URGENT_GROWTH 1.35
/* Pruning runs all of it, and then what is to stay. */
#define PASSES_TO_PRUNE 1.5

/* Of a target's equal share, what trying new seeds may take: in its first call, and later. */
#define FIRST_SEEDING_SHARE 0.25
#define SEEDING_SHARE 0.1
/* The same in seconds for all targets together, however small the budget. */
#define LEAST_SEEDING_S 10.0
/* Without seeds or another build to try, its corpus may take this much of its share to run. */
#define SAMPLING_SHARE 0.03
/* Others' finds are tried again after so many times the cost, and this share of its time so far. */
#define TWINS_PAY_AFTER 10
#define TWINS_TIME_SHARE 0.1
#define OTHERS_PAY_AFTER 30
#define OTHERS_TIME_SHARE 0.5
#define SHORTEST_TRYING_S 0.5
/* A merge that takes this many times as long as expected, and this much more, is given up. */
#define MERGE_PATIENCE 3
#define MERGE_PATIENCE_S 3.0

/* The share of a target's time, and of the call's, for running cut inputs to their end, and how
 * much may be spent ahead. */
#define FINISHING_SHARE 0.05
#define FINISHING_CREDIT_S 10.0
#define FINISHING_MARGIN_S 2.0

/* A turn whose start would take more than this share of it, and more than this, starts from a part
 * of the corpus that takes the last share. */
#define LONGEST_START_SHARE 0.5
#define HARMLESS_START_S 1.0
#define PART_START_SHARE 0.15

/* A target has stalled when its edges have grown by less than this share, over the longer of this
 * time and this share of its age. Every other turn then starts from this part of its corpus, if a
 * turn lasts so many starts. */
#define STALLED_GROWTH 0.003
#define STALLED_S 60.0
#define STALLED_AGE_SHARE 0.1
#define STALLED_PART_SHARE 0.25
#define STARTS_A_VARIED_TURN 10

/* The share of a target's time that is steered: at a change, and at any other focus. The fuzzer
 * soon strays from the inputs that it starts from, so such turns are short. */
#define CHANGE_STEERED_SHARE 0.75
#define FOCUS_STEERED_SHARE 0.33
#define SHORTEST_STEERED_S 4.0
#define STEERED_TURN_SHARE 0.1
/* An unsteered turn takes no more than its share of this time, or of this part of the time so far.
 */
#define ROUND_S 60.0
#define ROUND_SHARE 0.4

double upkeep_slack_s(const Fleet *fleet)
{
    return fmax(SLACK_SHARE * fleet->budget_s, LEAST_SLACK_S);
}

double upkeep_start_s(const FleetState *state, const Target *target)
{
    return START_S + target->kind->runs_to_load * call_target(state, target->name)->upkeep.load_s;
}

static double merging_s(const CallTarget *entry, const Target *target)
{
    return target->kind->runs_to_merge * entry->upkeep.load_s;
}

double upkeep_pruning_s(const FleetState *state, const Target *target)
{
    const CallTarget *entry = call_target(state, target->name);
    const CorpusFacts *facts = &kept_target(state, target->name)->corpus;
    double growth = (double)entry->upkeep.inputs / (double)MAX(facts->pruned_inputs, 1);
    double cost_s = START_S + PASSES_TO_PRUNE * merging_s(entry, target);

    bool pays = growth > PRUNING_GROWTH &&
                facts->unpruned_s >= PRUNING_PAYS_AFTER * (cost_s + upkeep_start_s(state, target));
    bool is_urgent = growth > URGENT_GROWTH && entry->age_before_s > 0;
    return entry->state == TARGET_READY && (pays || is_urgent) ? cost_s : 0;
}

static double first_trying_s(const Fleet *fleet, const Target *target, const CallTarget *entry)
{
    double count = fleet->targets->len;
    double share_s = fleet->budget_s / count;
    double time_s = fmax((entry->age_before_s > 0 ? SEEDING_SHARE : FIRST_SEEDING_SHARE) * share_s,
                         LEAST_SEEDING_S / count);

    if ((fleet->offers && fleet->offers->len) || target_has_twin(target, fleet->targets))
        return entry->upkeep.load_s <= time_s ? time_s : 0;
    bool has_samples = count > 1 || entry->age_before_s == 0;
    return has_samples && entry->upkeep.load_s <= fmax(SAMPLING_SHARE * share_s, START_S) ? time_s
                                                                                          : 0;
}

static double later_trying_s(const FleetState *state, const Fleet *fleet, const Target *target)
{
    const CallTarget *entry = call_target(state, target->name);
    double since_s = entry->charged_s - entry->upkeep.tried_at_s;
    double cost_s = merging_s(entry, target) + upkeep_start_s(state, target);
    bool is_promising = entry->figures.gains.untried || target_has_twin(target, fleet->targets);

    double wait_s = is_promising
                        ? fmax(TWINS_PAY_AFTER * cost_s, TWINS_TIME_SHARE * entry->charged_s)
                        : fmax(OTHERS_PAY_AFTER * cost_s, OTHERS_TIME_SHARE * entry->charged_s);
    if (since_s < wait_s || (!is_promising && fleet->targets->len == 1))
        return 0;
    return fmax(SEEDING_SHARE * since_s, SHORTEST_TRYING_S);
}

/* Leaves out what there is no room for. */
static Job tidying(const FleetState *state, const Target *target, double trying_s, double room_s)
{
    const CallTarget *entry = call_target(state, target->name);
    double load_s = START_S + merging_s(entry, target);
    double pruning_s = upkeep_pruning_s(state, target);
    Job job = {.kind = JOB_TIDY, .target = target, .prunes = pruning_s > 0 && pruning_s <= room_s};

    job.turn_s = job.prunes ? pruning_s : load_s;
    job.trying_s = fmax(fmin(trying_s, room_s - job.turn_s), 0);
    job.longest_s = fmin(MERGE_PATIENCE * job.turn_s + MERGE_PATIENCE_S, room_s);
    job.turn_s = job.prunes || job.trying_s > 0 ? job.turn_s + job.trying_s : 0;

    if (job.turn_s == 0 && entry->upkeep.is_tidied)
        return (Job){.kind = JOB_NONE};
    return job;
}

void upkeep_note_time(CorpusFacts *facts, JobKind kind, double charged_s)
{
    if (kind == JOB_FINISH)
        facts->finishing_s += charged_s;
    if (kind == JOB_TURN) {
        facts->finishing_s = fmax(facts->finishing_s - FINISHING_SHARE * charged_s, 0);
        facts->unpruned_s += charged_s;
    }
}

/* Less time than the timeout can still show a crash. */
Job upkeep_finishing(const FleetState *state, const Target *target, double room_s)
{
    const CorpusFacts *facts = &kept_target(state, target->name)->corpus;
    double time_s = fmin(target->timeout_s + FINISHING_MARGIN_S, room_s);

    double ahead_s = fmax(facts->finishing_s,
                          state->call.finishing_s - FINISHING_SHARE * call_spent_s(&state->call));

    if (!call_target(state, target->name)->upkeep.cut_inputs || ahead_s > FINISHING_CREDIT_S ||
        time_s < fmin(FINISHING_CREDIT_S, target->timeout_s))
        return (Job){.kind = JOB_NONE};
    return (Job){.kind = JOB_FINISH, .target = target, .turn_s = time_s};
}

/* A target that runs the focus gets a steered turn first, which needs little of its corpus. */
Job upkeep_before_turn(const FleetState *state, const Fleet *fleet, const Target *target,
                       double room_s)
{
    const CallTarget *entry = call_target(state, target->name);
    if (entry->charged_s == 0 && entry->figures.reach == CHANGE_REACHED && entry->bearing.can_steer)
        return (Job){.kind = JOB_NONE};

    double trying_s = entry->upkeep.is_tidied ? later_trying_s(state, fleet, target)
                                              : first_trying_s(fleet, target, entry);
    Job job = tidying(state, target, trying_s, room_s);
    if (job.kind != JOB_NONE)
        return job;

    bool is_traced = kept_target(state, target->name)->corpus.is_traced;
    if (!is_traced && upkeep_start_s(state, target) > HARMLESS_START_S)
        return (Job){.kind = JOB_TRACE, .target = target};
    return job;
}

Job upkeep_after_turns(const FleetState *state, const Target *target, double room_s)
{
    const CallTarget *entry = call_target(state, target->name);
    return entry->upkeep.is_tidied ? tidying(state, target, 0, room_s) : (Job){.kind = JOB_NONE};
}

static bool has_stalled(const Trial *history)
{
    Tick last = history_last(history);
    double since_s = last.time_s - fmax(STALLED_S, STALLED_AGE_SHARE * last.time_s);

    for (guint i = history->samples->len; i-- > 0;) {
        const Tick *earlier = trial_sample(history, i);
        double edges = earlier->values[MEASURE_COVERAGE];
        if (earlier->time_s <= since_s)
            return fabs(last.values[MEASURE_COVERAGE] - edges) < STALLED_GROWTH * edges;
    }
    return false;
}

/* Only a turn on the whole corpus tells how many edges there are, so one comes first. */
static bool should_vary(const FleetState *state, const Fleet *fleet, const Job *turn)
{
    const CallTarget *entry = call_target(state, turn->target->name);
    return !fleet->diff && !turn->is_steered && entry->has_fuzzed && !entry->upkeep.was_partial &&
           turn->turn_s >= STARTS_A_VARIED_TURN * upkeep_start_s(state, turn->target) &&
           has_stalled(kept_target(state, entry->name)->history);
}

static void steer_if_due(const CallTarget *entry, const Fleet *fleet, Job *turn)
{
    double share = fleet->diff ? CHANGE_STEERED_SHARE : FOCUS_STEERED_SHARE;
    double steered_s = entry->figures.steered_s;
    if (!entry->bearing.can_steer)
        return;

    turn->is_steered = steered_s <= share * entry->charged_s;
    if (turn->is_steered)
        turn->turn_s = fmin(turn->turn_s, fmax(SHORTEST_STEERED_S, STEERED_TURN_SHARE * steered_s));
    else
        turn->turn_s =
            fmin(turn->turn_s, (1 - share) * fmax(ROUND_S, ROUND_SHARE * entry->charged_s));
}

void upkeep_style_turn(const FleetState *state, const Fleet *fleet, Job *turn)
{
    steer_if_due(call_target(state, turn->target->name), fleet, turn);

    double start_s = upkeep_start_s(state, turn->target);
    if (start_s > fmax(LONGEST_START_SHARE * turn->turn_s, HARMLESS_START_S))
        turn->part_share = PART_START_SHARE * turn->turn_s / start_s;

    turn->is_varied = should_vary(state, fleet, turn);
    if (turn->is_varied)
        turn->part_share = STALLED_PART_SHARE;

    /* Only an input that runs to its end can fail the call in these ways. */
    if (!(fleet->fail_on & (FAIL_ON_TIMEOUT | FAIL_ON_OOM)))
        turn->limit_s = kept_target(state, turn->target->name)->corpus.limit_s;
}
