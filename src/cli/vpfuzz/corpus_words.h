/* What a fleet's reports say of its corpora: what they took in, and what is set aside. */
#pragma once

#include "fuzz/fleet/result.h"
#include "report/grid.h"

void corpus_add_remarks(GPtrArray *sentences, const FleetResult *result);
Grid *corpus_gain_grid(const FleetResult *result, size_t most);
Grid *corpus_set_aside_grid(const FleetResult *result, size_t most);
