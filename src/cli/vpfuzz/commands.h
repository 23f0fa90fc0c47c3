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
/* What to add to the reason for a stop: its meaning or the next step. May be "". */
const char *status_advice(const char *reason);
/* The sentence that opens a campaign's summary. */
void status_show_headline(Cli *cli, const json_t *status);
/* The rest: the verdict, the forecast, and the riskiest functions not yet reached. */
void status_show(Cli *cli, const json_t *status, const char *folder);
/* The bugs, and the other inputs that were kept. */
void verdict_show(Cli *cli, const json_t *status, const char *folder);
/* A sentence on how many places the bugs crash at, or NULL when each has its own. */
char *verdict_on_places(const json_t *bugs);
