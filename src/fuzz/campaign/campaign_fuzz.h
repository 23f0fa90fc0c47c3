/* The phase of a campaign in which the fuzzer runs: the instance checks on it at each tick, and
 * between ticks reruns its artifacts and steers it. */
#pragma once

#include "fuzz/campaign/campaign_state.h"

bool campaign_step_fuzzing(Campaign *campaign, GError **error);
