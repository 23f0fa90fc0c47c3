/* What vptrain says of its results in the terminal. */
#pragma once

#include "cli/cli.h"
#include "cli/vptrain/results.h"

void summary_show(Cli *cli, const Results *results);
