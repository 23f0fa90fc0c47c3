/* A ranking as a file for other programs. */
#pragma once

#include "cli/vppredict/ranking.h"

GString *ranking_csv(const Ranking *ranking);
/* The flagged functions, as many as GitHub keeps. `paths` maps the table's files to a repository's,
 * and may be NULL. */
GString *ranking_sarif(const Ranking *ranking, GHashTable *paths);
