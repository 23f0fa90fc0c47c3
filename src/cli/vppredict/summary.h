/* A ranking for people: the same lists in the terminal and on a page. */
#pragma once

#include "cli/cli.h"
#include "cli/vppredict/ranking.h"

void summary_show(Cli *cli, const Ranking *ranking, bool per_line);
GString *summary_page(const Ranking *ranking, const char *table, bool per_line);
