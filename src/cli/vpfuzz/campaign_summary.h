/* Prints how a campaign stands. */
#pragma once

#include "cli/cli.h"
#include "fuzz/campaign/status.h"

/* One line: time, coverage and bugs. */
char *status_line(const Status *status);
/* What to add to the reason for a stop: its meaning or the next step. May be "". */
const char *status_advice(EndReason reason);

/* The sentence that opens a campaign's summary. */
void status_show_headline(Cli *cli, const Status *status);
/* The rest: what it has found, the forecast, and the riskiest functions not yet reached. */
void status_show(Cli *cli, const Status *status, const char *folder);
