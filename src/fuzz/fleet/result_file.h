/* Writes and reads a fleet's result.json. */
#pragma once

#include "fuzz/fleet/result.h"

GString *fleet_result_to_text(const FleetResult *result);
FleetResult *fleet_result_read(const char *path, GError **error);
