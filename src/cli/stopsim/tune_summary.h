/* What stopsim tune prints on the terminal. */
#pragma once

#include "cli/worth.h"
#include "stopping/rules/tuning.h"

/* The tuning has been evaluated. */
void show_tuning(Cli *cli, const Tuning *tuning, const CpuCost *cpu_cost);
