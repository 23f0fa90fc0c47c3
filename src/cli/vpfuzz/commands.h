/* The subcommands of vpfuzz, and the summaries of a campaign that several of them print. */
#pragma once

#include "base/json.h"
#include "cli/cli.h"

bool run_cc(Cli *cli, GError **error);
bool run_fleet(Cli *cli, GError **error);
bool run_run(Cli *cli, GError **error);
bool run_import(Cli *cli, GError **error);
bool run_targets(Cli *cli, GError **error);
bool run_status(Cli *cli, GError **error);

/* One line: time, coverage and bugs. */
char *status_line(const json_t *status);
/* That line, the riskiest functions not yet reached, and the verdict. */
void status_show(Cli *cli, const json_t *status, const char *folder);
/* The bugs, and the other inputs that were kept. */
void verdict_show(Cli *cli, const json_t *status, const char *folder);
/* A sentence on how many places the bugs crash at, or NULL when each has its own. */
char *verdict_on_places(const json_t *bugs);
