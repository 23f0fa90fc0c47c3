/* Adds up how many inputs reached each function, over all runs and instances of a campaign. Each
 * slot in the team has a file with the counts of all runs that held it. */
#pragma once

#include "program/coverage_map.h"

typedef struct Counts Counts;

Counts *counts_open(const char *instance, GError **error);
void counts_free(Counts *counts);

/* Writes this slot's file. `run` has the counts of this run. */
bool counts_publish(const Counts *counts, const CoverageMap *run, GError **error);
/* The sum over all slots, valid until the next call. */
const CoverageMap *counts_total(Counts *counts, const CoverageMap *run, GError **error);
/* Credits this slot with what the record has and the files lack, as after a leader was killed. */
bool counts_restore(Counts *counts, const CoverageMap *run, const CoverageMap *recorded,
                    GError **error);
