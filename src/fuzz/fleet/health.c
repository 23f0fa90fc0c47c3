#include "fuzz/fleet/health.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* A turn is stuck when it has one crash in so few inputs, and nothing new. */
#define STUCK_INPUTS_A_CRASH 200
#define STUCK_EDGE_GAIN 1.01
/* A shorter turn does not show that a target has come free. */
#define TELLING_TURN_S 1.0
/* A target is blocked after so many such turns in a row, or at once with so few inputs a crash. */
#define BLOCKING_TURNS 3
#define BLOCKING_INPUTS_A_CRASH 15
/* It has failed once its fuzzer has ended by itself this often. */
#define MAX_ENDINGS 3
#define SLOWER_THAN_MUTANTS 1.5

#define BLOCKED_NOTE "it crashes within a few inputs; fix that bug first"

void turn_report_clear(TurnReport *report)
{
    g_free(report->end_reason);
}

static void finish_check_if_done(CallTarget *target)
{
    if (target->state != TARGET_CHECKING || strchr(target->shards, SHARD_LEFT))
        return;

    if (target->crashes_at_once)
        call_target_set_aside(target, TARGET_BLOCKED, BLOCKED_NOTE);
    else
        target->state = TARGET_READY;
}

/* There is always a shard, since its job also takes in what preparing has found. */
void health_note_prepared(CallTarget *target, size_t unchecked, size_t workers)
{
    g_free(target->shards);
    target->shards = g_strnfill(CLAMP(unchecked, 1, workers), SHARD_LEFT);
    target->state = TARGET_CHECKING;
}

void health_note_shard(CallTarget *target, size_t shard)
{
    if (shard < strlen(target->shards))
        target->shards[shard] = SHARD_DONE;
    finish_check_if_done(target);
}

static bool only_crashes(const TurnReport *report, size_t new_bugs, double inputs_a_crash)
{
    return new_bugs == 0 && report->crashes >= HEALTH_STUCK_CRASHES &&
           report->inputs - report->reloaded_inputs < inputs_a_crash * report->crashes;
}

/* An old crash must not explain why a fuzzer gets nowhere: this one must have met a crash too. A
 * turn that is steered at a bug says nothing of the rest of the target. */
static bool is_blocked(const CallTarget *target, const TurnReport *report, size_t new_bugs)
{
    if (!report->has_crashed || !report->has_artifacts || report->is_steered)
        return false;
    if (!report->has_loaded && (report->end_reason || report->crashes >= HEALTH_STUCK_CRASHES))
        return true;
    return only_crashes(report, new_bugs, BLOCKING_INPUTS_A_CRASH) ||
           target->stuck_turns >= BLOCKING_TURNS;
}

/* A corpus's inputs are slower than the fuzzer's, most of which end early. */
static void note_corpus(CallTarget *target, const TurnReport *report)
{
    Upkeep *upkeep = &target->upkeep;
    double input_s =
        SLOWER_THAN_MUTANTS * target->figures.fuzzer_cpu_s / fmax(target->figures.inputs, 1);

    if (report->corpus_inputs > upkeep->inputs)
        upkeep->load_s += input_s * (double)(report->corpus_inputs - upkeep->inputs);
    upkeep->inputs = report->corpus_inputs;
    upkeep->cut_inputs = report->cut_inputs;
    upkeep->was_partial = report->is_partial;
    if (report->is_partial && !report->is_varied && !report->is_steered)
        target->figures.has_partial_turn = true;
}

void health_note_turn(CallTarget *target, const TurnReport *report, size_t new_bugs)
{
    TargetFigures *figures = &target->figures;
    bool has_grown = report->edges > STUCK_EDGE_GAIN * figures->edges;

    figures->fuzzer_cpu_s += report->fuzzer_cpu_s;
    figures->inputs += report->inputs;
    figures->edges = fmax(figures->edges, report->edges);
    if (report->has_loaded && figures->inputs > 0)
        target->has_fuzzed = true;

    note_corpus(target, report);
    if (only_crashes(report, new_bugs, STUCK_INPUTS_A_CRASH) && !has_grown)
        target->stuck_turns += !report->is_steered;
    else if (report->fuzzer_cpu_s >= TELLING_TURN_S)
        target->stuck_turns = 0;

    if (report->end_reason)
        target->endings++;
    if (target->state == TARGET_READY &&
        (report->end_reason || report->fuzzer_cpu_s >= TELLING_TURN_S)) {
        target->has_ended = report->end_reason != NULL;
        text_set(&target->note, target->has_ended ? report->end_reason : "");
    }

    if (is_blocked(target, report, new_bugs))
        call_target_set_aside(target, TARGET_BLOCKED, BLOCKED_NOTE);
    else if (report->end_reason && (figures->inputs == 0 || target->endings >= MAX_ENDINGS))
        call_target_set_aside(target, TARGET_FAILED, report->end_reason);
}

TargetState health_final_state(const CallTarget *target, bool is_worth_it)
{
    if (target->state == TARGET_NEW || target->state == TARGET_CHECKING)
        return TARGET_UNCHECKED;
    if (target->state != TARGET_READY)
        return target->state;

    if (target->has_ended)
        return TARGET_FAILED;
    if (target->charged_s == 0)
        return TARGET_SKIPPED;
    if (!target->has_fuzzed)
        return TARGET_LOADING;
    return is_worth_it ? TARGET_FUZZED : TARGET_NOT_WORTH_IT;
}
