/* What stopsim fleet prints on the terminal. */
#pragma once

#include "cli/worth.h"
#include "stopping/forecast/sharing_study.h"

void show_fleets(Cli *cli, const SharingOutcome *outcome, double each_s, const CpuCost *cpu_cost);
