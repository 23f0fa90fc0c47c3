/* Writes a ranking in the formats that other programs read. */
#pragma once

#include "cli/cli.h"
#include "predict/advice/ranking.h"

GString *outputs_csv(const Ranking *ranking);
/* The flagged functions, as many as GitHub keeps. `repo` is the value of --repo, or NULL. */
GString *outputs_sarif(Cli *cli, const Ranking *ranking, const char *repo, GError **error);
/* Fails when no function is flagged. */
GString *outputs_allowlist(Cli *cli, const Ranking *ranking, GError **error);
