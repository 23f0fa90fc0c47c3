/* When a target counts as fuzzed, as blocked or as failed. */
#include "fuzz/fleet/health.h"

typedef struct {
    const char *name;
    TurnReport report;
    size_t turns, new_bugs;
    TargetState expected;
} Case;

#define LOADED .fuzzer_cpu_s = 1, .has_loaded = true
#define CRASHING .has_crashed = true, .has_artifacts = true

static const Case cases[] = {
    {"/health/no-turn", {.inputs = 0}, 0, 0, TARGET_SKIPPED},
    {"/health/fuzzed", {LOADED, .inputs = 100}, 1, 0, TARGET_FUZZED},
    {"/health/loading", {.inputs = 3}, 1, 0, TARGET_LOADING},
    {"/health/no-input", {.end_reason = "gone"}, 1, 0, TARGET_FAILED},
    {"/health/old-bug-explains-nothing",
     {.has_crashed = true, .end_reason = "gone"},
     1,
     0,
     TARGET_FAILED},
    {"/health/exits", {LOADED, .inputs = 20, .end_reason = "7"}, 1, 0, TARGET_FAILED},
    {"/health/all-seeds-crash", {CRASHING, .end_reason = "none left"}, 1, 1, TARGET_BLOCKED},
    {"/health/shallow", {LOADED, CRASHING, .inputs = 70, .crashes = 5}, 1, 0, TARGET_BLOCKED},
    {"/health/shallow-but-new",
     {LOADED, CRASHING, .inputs = 70, .crashes = 5},
     1,
     1,
     TARGET_FUZZED},
    {"/health/only-reloading",
     {LOADED, CRASHING, .inputs = 5070, .reloaded_inputs = 5000, .crashes = 5},
     1,
     0,
     TARGET_BLOCKED},
    {"/health/stuck-twice", {LOADED, CRASHING, .inputs = 900, .crashes = 5}, 2, 0, TARGET_FUZZED},
    {"/health/stuck-thrice", {LOADED, CRASHING, .inputs = 900, .crashes = 5}, 3, 0, TARGET_BLOCKED},
};

static CallTarget *add_target(FleetState *state)
{
    CallTarget *target = call_target_new();
    g_ptr_array_add(state->call.targets, target);
    return target;
}

static void turns_give_a_state(const void *data)
{
    const Case *c = data;
    g_autoptr(FleetState) state = fleet_state_new();
    CallTarget *target = add_target(state);
    health_note_prepared(target, 0, 2);
    health_note_shard(target, 0);

    for (size_t i = 0; i < c->turns; i++) {
        target->charged_s += 1;
        health_note_turn(target, &c->report, c->new_bugs);
    }
    g_assert_cmpint(health_final_state(target, true), ==, c->expected);
}

static void every_shard_must_run(void)
{
    g_autoptr(FleetState) state = fleet_state_new();
    CallTarget *target = add_target(state);
    target->crashes_at_once = true;

    health_note_prepared(target, 100, 2);
    health_note_shard(target, 1);
    g_assert_cmpint(health_final_state(target, true), ==, TARGET_UNCHECKED);
    health_note_shard(target, 0);
    g_assert_cmpint(health_final_state(target, true), ==, TARGET_BLOCKED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], turns_give_a_state);
    g_test_add_func("/health/shards", every_shard_must_run);
    return g_test_run();
}
