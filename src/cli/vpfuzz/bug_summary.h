/* Prints what a campaign has found. */
#pragma once

#include "cli/cli.h"
#include "fuzz/campaign/status.h"

/* The bugs, and the other inputs that were kept. */
void listing_show(Cli *cli, const Status *status, const char *folder);

/* Its title, and what else decides how urgent it is. */
char *bug_description(const ListedBug *bug, bool is_short);
/* The words before its command, which say so if that may not repeat it. */
const char *bug_command_opening(const ListedBug *bug);
