/* What a call comes to, as result.json. Every report is made from that. */
#pragma once

#include "fleet/fleet.h"
#include "program/predictions.h"

/* `known` is a set of ids that are not new; `predictions` may be NULL. */
json_t *fleet_result(const Fleet *fleet, const json_t *state, GHashTable *known,
                     const Predictions *predictions);

/* fleet.csv and changes.csv */
GString *fleet_table(const json_t *result);
GString *fleet_changes_table(const json_t *result);
