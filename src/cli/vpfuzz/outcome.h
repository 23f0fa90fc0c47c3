/* Prints the summary of a run, and sets its exit status. */
#pragma once

#include "cli/cli.h"
#include "fuzz/campaign/campaign.h"

/* Sets FailOn bits from the value of --fail-on, which may be NULL. */
bool fail_on_parse(const char *list, bool has_diff, unsigned *fail_on, GError **error);
/* Sets exit status 3, and says why, if any of these has cause. */
void fail_on_apply(Cli *cli, Found found, unsigned fail_on);

/* For a campaign that has ended. */
bool outcome_report(Cli *cli, Campaign *campaign, unsigned fail_on, GError **error);
