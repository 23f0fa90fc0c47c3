/* Ranks the functions of the project that a fleet fuzzes. */
#pragma once

#include "program/predictions.h"

/* Ranks the functions below `root`, and leaves features.csv and predictions.csv in `folder`. */
Predictions *fleet_project_rank(const char *root, const char *folder, GError **error);
