/* Prints what a campaign has found. */
#pragma once

#include "cli/cli.h"
#include "fuzz/campaign/status.h"

/* The bugs, and the other inputs that were kept. */
void listing_show(Cli *cli, const Status *status, const char *folder);
/* A sentence on how many places the bugs crash at, or NULL when each has its own. */
char *sentence_on_places(const GPtrArray *bugs);
