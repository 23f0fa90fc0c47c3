/* What stopsim compare prints on the terminal. */
#pragma once

#include "cli/cli.h"
#include "stopping/rules/compare.h"

/* A table for each subject, or a warning for one that is in one group only. */
void show_comparison(Cli *cli, const Comparison *comparison);
