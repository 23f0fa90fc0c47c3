#pragma once

#include "cli/cli.h"

bool run_extract(Cli *cli, GError **error);
bool run_findings(Cli *cli, GError **error);
bool run_label(Cli *cli, GError **error);
