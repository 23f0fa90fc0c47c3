/* What stopsim dedup prints on the terminal. */
#pragma once

#include "cli/cli.h"
#include "crash/dedup.h"

void show_dedup(Cli *cli, const Dedup *dedup);
