/* The subcommands of vpfuzz. */
#pragma once

#include "cli/cli.h"

bool run_cc(Cli *cli, GError **error);
bool run_coverage(Cli *cli, GError **error);
bool run_fleet(Cli *cli, GError **error);
bool run_repeat(Cli *cli, GError **error);
bool run_run(Cli *cli, GError **error);
bool run_import(Cli *cli, GError **error);
bool run_targets(Cli *cli, GError **error);
bool run_status(Cli *cli, GError **error);
