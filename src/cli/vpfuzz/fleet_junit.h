/* A fleet's result as JUnit XML: a test case for each target, and a failure for each thing that
 * fails the call. */
#pragma once

#include "fuzz/fleet/result.h"

GString *fleet_junit(const FleetResult *result);
