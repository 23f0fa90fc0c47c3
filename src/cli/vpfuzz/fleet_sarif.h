/* A fleet's result as SARIF, for code scanning. */
#pragma once

#include "fuzz/fleet/result.h"

/* `folder` is the fleet's. Paths are made relative to `root`. */
GString *fleet_sarif(const FleetResult *result, const char *folder, const char *root);
