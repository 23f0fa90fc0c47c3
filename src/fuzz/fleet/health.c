#include "fuzz/fleet/health.h"

#include "fuzz/fleet/call.h"

/* A turn is stuck when it has this many crashes, one in so few inputs, and nothing new. */
#define STUCK_CRASHES 5
#define STUCK_INPUTS_A_CRASH 200
#define STUCK_EDGE_GAIN 1.01
/* A target is blocked after so many such turns in a row, or at once with so few inputs a crash. */
#define BLOCKING_TURNS 3
#define BLOCKING_INPUTS_A_CRASH 15
/* It has failed once its fuzzer has ended by itself this often. */
#define MAX_ENDINGS 3

void health_set_aside(json_t *target, const char *state, const char *note)
{
    json_object_set_new(target, "state", json_string(state));
    json_object_set_new(target, "note", json_from_text(note));
}

static bool only_crashes(const TurnReport *report, size_t new_bugs, double inputs_a_crash)
{
    return new_bugs == 0 && report->crashes >= STUCK_CRASHES &&
           report->inputs < inputs_a_crash * report->crashes;
}

static bool is_blocked(const json_t *target, const TurnReport *report, size_t new_bugs)
{
    if (json_number_at(report->status, "crashes") == 0)
        return false;

    if (json_is_true(json_at(target, "crashes_at_once")))
        return true;
    if (report->has_ended && report->inputs == 0)
        return true;
    if (only_crashes(report, new_bugs, BLOCKING_INPUTS_A_CRASH))
        return true;
    return json_number_at(target, "stuck_turns") >= BLOCKING_TURNS;
}

static bool has_failed(const json_t *target, const TurnReport *report)
{
    if (!report->has_ended)
        return false;
    return json_number_at(target, "inputs") == 0 ||
           json_number_at(target, "endings") >= MAX_ENDINGS;
}

void health_check(json_t *target, const TurnReport *report, size_t new_bugs)
{
    double edges = json_number_at(report->status, "own_edges");
    bool has_grown = edges > STUCK_EDGE_GAIN * json_number_at(target, "edges");
    if (only_crashes(report, new_bugs, STUCK_INPUTS_A_CRASH) && !has_grown)
        call_add_to(target, "stuck_turns", 1);
    else if (report->fuzzer_cpu_s >= HEALTH_CHECK_TURN_S)
        json_object_del(target, "stuck_turns");

    call_add_to(target, "endings", report->has_ended ? 1 : 0);

    if (is_blocked(target, report, new_bugs))
        health_set_aside(target, "blocked", "it crashes within a few inputs; mend that bug first");
    else if (has_failed(target, report))
        health_set_aside(target, "failed", report->end_reason);
}
