/* Writes a fleet's result as CSV. */
#pragma once

#include "base/json.h"

/* fleet.csv, with a row for each target. */
GString *fleet_table(const json_t *result);
/* changes.csv, with a row for each changed function. */
GString *fleet_changes_table(const json_t *result);
