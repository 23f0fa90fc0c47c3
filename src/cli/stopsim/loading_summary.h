/* The terminal's lines on what the loaded campaigns hold and lack. */
#pragma once

#include "cli/cli.h"

void show_loaded_trials(Cli *cli, const GPtrArray *trials);
/* `predictions_file` is NULL when none was read. */
void show_flaggings(Cli *cli, const GPtrArray *flaggings, const char *predictions_file);
void show_missing_measures(Cli *cli, const GPtrArray *trials, bool has_predictions);
