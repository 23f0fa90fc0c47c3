/* The last phases of a campaign: an instance waits for its fuzzer to stop, takes the last sample,
 * reruns what is left and leaves the team. A phase that fails still hands on to a later one, which
 * saves what it can. */
#pragma once

#include "fuzz/campaign/campaign_state.h"

bool campaign_step_stopping(Campaign *campaign, GError **error);
bool campaign_step_counting(Campaign *campaign, GError **error);
bool campaign_step_rerunning(Campaign *campaign, GError **error);
bool campaign_step_leaving(Campaign *campaign, GError **error);
