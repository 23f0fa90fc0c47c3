/* A fleet of three targets for its plan to work on. No fuzzer runs: a test charges each turn
 * itself. */
#pragma once

#include "fuzz/fleet/call.h"
#include "fuzz/fleet/plan.h"
#include "near.h"

#include <math.h>

#define UNUSED const void *unused G_GNUC_UNUSED
#define WORKERS 2
#define TARGET(text)                                                                               \
    {                                                                                              \
        .name = (text), .harness = (text), .path = "", .kind = &libfuzzer_kind, .timeout_s = 25    \
    }

static const Forecaster flat = {.size = 1};
static Target targets[] = {TARGET("a"), TARGET("b"), TARGET("c")};

typedef struct {
    FleetState *state;
    Fleet fleet;
    GPtrArray *list;
} Fixture;

static inline void set_up(Fixture *fixture, UNUSED)
{
    fixture->state = fleet_state_new();
    fixture->list = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        g_ptr_array_add(fixture->list, &targets[i]);

    fixture->fleet =
        (Fleet){.targets = fixture->list, .budget_s = 150, .sharing = {.forecaster = &flat}};
    g_assert_true(call_join(fixture->state, &fixture->fleet, false));
}

static inline void tear_down(Fixture *fixture, UNUSED)
{
    g_ptr_array_unref(fixture->list);
    fleet_state_free(fixture->state);
}

static inline CallTarget *target(const Fixture *fixture, const char *name)
{
    return call_target(fixture->state, name);
}

static inline void make_all_ready(Fixture *fixture)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        target(fixture, targets[i].name)->state = TARGET_READY;
        target(fixture, targets[i].name)->upkeep =
            (Upkeep){.is_tidied = true, .tried_at_s = INFINITY};
    }
}

static inline Job next_job(Fixture *fixture, size_t worker)
{
    Job job = plan_next_job(fixture->state, &fixture->fleet, worker + 1);
    plan_assign(fixture->state, worker + 1, &job);
    return job;
}

static inline void charge(Fixture *fixture, const char *name, double cpu_s)
{
    target(fixture, name)->charged_s += cpu_s;
    target(fixture, name)->has_fuzzed = true;
    call_add_sample(fixture->state, name, cpu_s, 0, 100);
}

static inline bool extend(Fixture *fixture, size_t worker, Job *job)
{
    return plan_extend_turn(fixture->state, &fixture->fleet, worker + 1, job);
}

static inline void spend_budget(Fixture *fixture)
{
    for (Job job; (job = next_job(fixture, 0)).kind == JOB_TURN;)
        charge(fixture, job.target->name, job.turn_s);
}

static inline void add_case(const char *name, void (*test)(Fixture *, const void *))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}
