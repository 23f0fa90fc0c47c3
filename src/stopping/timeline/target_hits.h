/* Reads how often the inputs of a directed trial reached each target. */
#pragma once

#include "stopping/timeline/trial.h"

/* Reads the schedule.csv in `folder`, if there is one. */
bool target_hits_load(Trial *trial, const char *folder, GError **error);
