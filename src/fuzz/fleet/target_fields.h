/* What fleet.json and result.json both have of a target. */
#pragma once

#include "base/fields.h"
#include "fuzz/fleet/state.h"

extern const Field target_figures_fields[];

/* For a member that is a Trial *. Each sample is an array of its CPU time, bugs and edges. */
json_t *history_write(const void *member);
void history_read(const json_t *samples, void *member);
