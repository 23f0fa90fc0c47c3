/* A fleet's result as an HTML page. */
#pragma once

#include "fuzz/fleet/result.h"

GString *fleet_page(const FleetResult *result);
