/* The "call" of a fleet's state: what is known and spent since the budget was given. Its "targets"
 * have what lasts for one call, and the state's own "targets" what lasts for ever. */
#pragma once

#include "fleet/fleet.h"

/* Goes on with the state's call, or begins a new one. False while others work on a different one.
 */
bool call_join(json_t *state, const Fleet *fleet, bool has_others);
/* For the last task to leave. */
void call_finish(json_t *state);

json_t *call_target(const json_t *state, const char *name);
/* What counts against the budget. */
double call_spent_s(const json_t *state);
void call_add_warnings(const json_t *state, GPtrArray *warnings);

/* The target's samples, each an array of its CPU time, bugs and edges. */
json_t *call_history(const json_t *state, const char *name);
void call_add_sample(json_t *state, const char *name, double cpu_s, double new_bugs, double edges);
/* As the forecast is to see it: for changed code, only this call counts. */
Past call_past(const json_t *state, const char *name);
