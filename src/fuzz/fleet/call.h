/* Keeps the "call" of a fleet's state. A call is one run of the fleet, such as a night, with one
 * budget. "call.targets" has what lasts for one call, and the state's own "targets" what lasts for
 * ever. */
#pragma once

#include "fuzz/fleet/fleet.h"

/* Joins the state's call, or begins a new one. False while others work on a different one. */
bool call_join(json_t *state, const Fleet *fleet, bool has_others);
/* For the last task to leave. */
void call_finish(json_t *state);

/* The target's entry in "call.targets". */
json_t *call_target(const json_t *state, const char *name);
/* Adds to a number in such an entry. An absent one counts as 0. */
void call_add_to(json_t *entry, const char *key, double amount);
/* What has been charged to the budget. */
double call_spent_s(const json_t *state);
/* Adds the warnings that workers have left in the state to the list. */
void call_add_warnings(const json_t *state, GPtrArray *warnings);

/* The target's history, as fleet/history.h reads it. */
json_t *call_history(const json_t *state, const char *name);
/* `cpu_s` and `new_bugs` are since its last sample. */
void call_add_sample(json_t *state, const char *name, double cpu_s, double new_bugs, double edges);
/* Its history as the forecast is to see it. A target that reaches changed code "is_young": only
 * this call counts for it. */
Past call_past(const json_t *state, const char *name);
