/* What a fleet's reports need of the project's source: its functions' risks, and its paths. */
#pragma once

#include "program/predictions.h"

/* Ranks the functions below `root`, and leaves features.csv and predictions.csv in `folder`. */
Predictions *fleet_project_rank(const char *root, const char *folder, GError **error);
/* A path from a crash report, as the part of it that names a file below `root`; else all of it. */
const char *fleet_project_path(const char *root, const char *file);
