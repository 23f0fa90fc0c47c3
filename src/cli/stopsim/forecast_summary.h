/* What stopsim forecast prints on the terminal. */
#pragma once

#include "cli/cli.h"
#include "stopping/forecast/trial_forecasts.h"

void show_forecasts(Cli *cli, const TrialForecasts *forecasts);
