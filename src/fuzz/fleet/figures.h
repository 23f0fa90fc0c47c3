/* The figures that reports derive from a fleet's result. */
#pragma once

#include "fuzz/fleet/fleet.h"

/* The indices of its "targets", those with the most CPU time first. */
guint32 *fleet_busiest_targets(const json_t *result);
/* One of those targets' share of all the CPU time. */
double fleet_cpu_share(const json_t *result, const json_t *target);
/* How many of its "changes" any target has reached. */
size_t fleet_reached_changes(const json_t *result);
/* The part of the budget that was not worth spending. 0 when that is little, or when the call was
 * interrupted or is not over. */
double fleet_saved_s(const Fleet *fleet, const json_t *result);
