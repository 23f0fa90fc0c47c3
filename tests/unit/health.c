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
    {"/health/shallow-by-steering",
     {LOADED, CRASHING, .inputs = 70, .crashes = 5, .is_steered = true},
     3,
     0,
     TARGET_FUZZED},
    {"/health/shallow-without-input",
     {LOADED, .has_artifacts = true, .inputs = 70, .crashes = 5},
     1,
     0,
     TARGET_FUZZED},
    {"/health/crashes-while-loading",
     {CRASHING, .inputs = 9000, .crashes = 5},
     1,
     1,
     TARGET_BLOCKED},
    {"/health/one-crash-while-loading",
     {CRASHING, .inputs = 9, .crashes = 1},
     1,
     0,
     TARGET_LOADING},
    {"/health/loaded-no-input", {LOADED}, 1, 0, TARGET_LOADING},
    {"/health/stuck-twice", {LOADED, CRASHING, .inputs = 900, .crashes = 5}, 2, 0, TARGET_FUZZED},
    {"/health/stuck-thrice", {LOADED, CRASHING, .inputs = 900, .crashes = 5}, 3, 0, TARGET_BLOCKED},
};

static CallTarget *add_target(FleetState *state)
{
    CallTarget *target = call_target_new();
    g_ptr_array_add(state->call.targets, target);
    return target;
}

static CallTarget *add_ready_target(FleetState *state)
{
    CallTarget *target = add_target(state);
    health_note_prepared(target, 0, 2);
    health_note_shard(target, 0);
    return target;
}

static void turns_give_a_state(const void *data)
{
    const Case *c = data;
    g_autoptr(FleetState) state = fleet_state_new();
    CallTarget *target = add_ready_target(state);

    for (size_t i = 0; i < c->turns; i++) {
        target->charged_s += 1;
        health_note_turn(target, &c->report, c->new_bugs);
    }
    g_assert_cmpint(health_final_state(target, true), ==, c->expected);
}

static void a_target_recovers_only_in_a_whole_turn(void)
{
    static const TurnReport stuck = {LOADED, CRASHING, .inputs = 900, .crashes = 5, .edges = 100};
    static const TurnReport growing = {LOADED, CRASHING, .inputs = 900, .crashes = 5, .edges = 102};
    static const TurnReport ending = {LOADED, .inputs = 20, .end_reason = "7"};
    static const TurnReport brief = {.fuzzer_cpu_s = 0.5, .has_loaded = true, .inputs = 20};
    static const TurnReport whole = {LOADED, .inputs = 20};
    static const struct {
        const TurnReport *turns[6];
        TargetState expected;
    } histories[] = {
        {{&stuck, &stuck, &stuck, &stuck}, TARGET_BLOCKED},
        {{&stuck, &stuck, &stuck, &growing}, TARGET_FUZZED},
        {{&stuck, &stuck, &stuck, &brief, &stuck}, TARGET_BLOCKED},
        {{&stuck, &stuck, &stuck, &whole, &stuck}, TARGET_FUZZED},
        {{&ending, &brief}, TARGET_FAILED},
        {{&ending, &ending, &whole}, TARGET_FUZZED},
        {{&ending, &ending, &ending, &whole}, TARGET_FAILED},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(histories); i++) {
        g_autoptr(FleetState) state = fleet_state_new();
        CallTarget *target = add_ready_target(state);
        target->charged_s = 1;

        for (const TurnReport *const *turn = histories[i].turns; *turn; turn++)
            health_note_turn(target, *turn, 0);
        if (health_final_state(target, true) != histories[i].expected)
            g_test_fail_printf("history %zu", i + 1);
    }
}

static void new_inputs_add_to_the_time_for_loading(void)
{
    g_autoptr(FleetState) state = fleet_state_new();
    CallTarget *target = add_ready_target(state);
    TurnReport report = {.fuzzer_cpu_s = 2, .inputs = 8, .corpus_inputs = 4};

    health_note_turn(target, &report, 0);
    report.corpus_inputs = 6;
    health_note_turn(target, &report, 0);
    report.corpus_inputs = 5;
    health_note_turn(target, &report, 0);
    g_assert_cmpfloat(target->upkeep.load_s, ==, 6 * 1.5 * 2 / 8);
    g_assert_cmpfloat(target->figures.fuzzer_cpu_s, ==, 6);
}

static void only_a_part_of_the_corpus_that_was_not_chosen_is_reported(void)
{
    static const TurnReport reports[] = {{.is_partial = false},
                                         {.is_partial = true, .is_varied = true},
                                         {.is_partial = true, .is_steered = true},
                                         {.is_partial = true}};
    g_autoptr(FleetState) state = fleet_state_new();
    CallTarget *target = add_ready_target(state);

    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        g_assert_false(target->figures.has_partial_turn);
        health_note_turn(target, &reports[i], 0);
    }
    g_assert_true(target->figures.has_partial_turn);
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
    g_test_add_func("/health/recovery", a_target_recovers_only_in_a_whole_turn);
    g_test_add_func("/health/loading-time", new_inputs_add_to_the_time_for_loading);
    g_test_add_func("/health/partial", only_a_part_of_the_corpus_that_was_not_chosen_is_reported);
    g_test_add_func("/health/shards", every_shard_must_run);
    return g_test_run();
}
