/* Prints the summary of a run, and sets its exit status. */
#pragma once

#include "base/json.h"
#include "cli/cli.h"

/* Sets FailOn bits from the value of --fail-on, which may be NULL. */
bool fail_on_parse(const char *list, unsigned *fail_on, GError **error);
/* Sets exit status 3, and says why, if the status has any of these. */
void fail_on_apply(Cli *cli, const json_t *status, unsigned fail_on);

/* `cause` is the error that cut the run short, or NULL. */
bool outcome_report(Cli *cli, const json_t *result, const GError *cause, unsigned fail_on,
                    GError **error);
