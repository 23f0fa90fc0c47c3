/* Counts that sum up the mapping of places to a program. */
#pragma once

#include "fuzz/steer/places.h"

/* The pairs of a place and a deviation block that have a distance. */
size_t places_count_distances(const Distances *distances);
/* How many of the `needed` probes the program was built without. */
size_t places_count_missing_probes(const CoverageMap *needed, const CoverageMap *present);
