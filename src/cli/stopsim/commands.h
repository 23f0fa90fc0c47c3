/* The subcommands of stopsim. Each parses its options, calls the library, and prints. */
#pragma once

#include "cli/cli.h"

bool run_replay(Cli *cli, GError **error);
bool run_forecast(Cli *cli, GError **error);
bool run_fit(Cli *cli, GError **error);
bool run_fleet(Cli *cli, GError **error);
bool run_tune(Cli *cli, GError **error);
bool run_compare(Cli *cli, GError **error);
bool run_dedup(Cli *cli, GError **error);
bool run_export(Cli *cli, GError **error);
