/* Sums up a call as result.json, from which every report is made. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "program/predictions.h"

/* `known` is a set of ids that are not new; `predictions` may be NULL. */
json_t *fleet_result(const Fleet *fleet, const json_t *state, GHashTable *known,
                     const Predictions *predictions);
/* The result of a fleet's last whole call. For any other folder, the campaigns at or below it in
 * the same shape. */
json_t *fleet_result_load(const char *folder, GPtrArray *warnings, GError **error);

/* Fails if a worker failed, or a target could not be fuzzed. */
bool fleet_result_check(const json_t *state, const json_t *result, GError **error);
