/* Runs one instance of a live campaign. It is stepped with the time as an argument, and neither
 * sleeps nor handles signals, so that one process can hold many. */
#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/engine/engine.h"

typedef struct Campaign Campaign;

/* Takes over `engine`, and borrows the rest. A folder that is refused stays as it was. */
Campaign *campaign_new(const RunOptions *options, Engine *engine, GPtrArray *warnings,
                       GError **error);
void campaign_free(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_free)

/* `now_s` is on any steady clock. Returns the time until it wants the next step. */
double campaign_step(Campaign *campaign, double now_s);
/* Asks it to end as "interrupted". It still needs its steps. */
void campaign_interrupt(Campaign *campaign);
/* The same, but its last counts and reruns get the time that they would at any other end. */
void campaign_stop(Campaign *campaign);
bool campaign_is_fuzzing(const Campaign *campaign);
/* Its artifacts as they stand, and this run's "own_inputs", "own_cpu_s" and "own_edges". */
json_t *campaign_progress(Campaign *campaign);
bool campaign_has_ended(const Campaign *campaign);

/* Once it has ended: what result.json has, and this run's "own_inputs", "has_own_artifacts",
 * "fuzzer_status" and "log". While other instances go on, only the artifacts and "others_go_on".
 * Borrowed. */
const json_t *campaign_result(const Campaign *campaign);
/* What cut it short, or NULL. The result then holds what was found until then. */
const GError *campaign_error(const Campaign *campaign);
