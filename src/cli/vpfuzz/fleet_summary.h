/* Prints a fleet's result in the terminal. */
#pragma once

#include "cli/cli.h"
#include "fuzz/fleet/result.h"

void fleet_show(Cli *cli, const FleetResult *result, const char *folder);
