/* What `vpfuzz status` shows of a folder that is no single campaign. Writes nothing. */
#pragma once

#include "fuzz/fleet/result.h"

/* For a fleet, the result of its latest call; if that wrote none, how the fleet stands. For any
 * other folder, the campaigns at or below it. */
FleetResult *overview_load(const char *folder, GPtrArray *warnings, GError **error);
