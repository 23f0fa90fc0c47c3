/* Writes a fleet's result as CSV. */
#pragma once

#include "fuzz/fleet/result.h"

/* fleet.csv, with a row for each target. */
GString *fleet_table(const FleetResult *result);
/* changes.csv, with a row for each changed function. */
GString *fleet_changes_table(const FleetResult *result);

GString *fleet_focus_table(const FleetResult *result);
