/* Counts that sum up the mapping of targets to a program. */
#pragma once

#include "fuzz/steer/targets.h"

/* The pairs of a target and a deviation block that have a distance. */
size_t targets_count_distances(const Distances *distances);
/* How many of the `needed` probes the program was built without. */
size_t targets_count_missing_probes(const CoverageMap *needed, const CoverageMap *present);
