/* What stopsim replay prints on the terminal. */
#pragma once

#include "cli/stopsim/replay_report.h"

/* Also names the subjects that get the rule's default. */
void show_rule_read(Cli *cli, const Rule *rule, const char *path, const GPtrArray *trials);
void show_replay(Cli *cli, const ReplayReport *report);
