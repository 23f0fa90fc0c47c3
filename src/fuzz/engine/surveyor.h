/* Starts and asks the surveyor, a process that measures the function coverage of targets without
 * probes. At each request it replays the new corpus entries and crashes under breakpoints. */
#pragma once

#include "program/coverage_map.h"

typedef struct Surveyor Surveyor;

/* It works for the fuzzers that the keeper lists in `scratch`, and whose targets have no probes. */
Surveyor *surveyor_new(const char *campaign, const char *instance, const char *scratch);
void surveyor_free(Surveyor *surveyor);

/* Neither of these waits. */
void surveyor_ask(Surveyor *surveyor);
/* Adds what it has found to `functions`. Returns whether all that it was asked is answered. */
bool surveyor_poll(Surveyor *surveyor, CoverageMap *functions);

/* Why it has given up, and what would help; or NULL. */
const char *surveyor_failure(const Surveyor *surveyor);
