/* The first phases of a campaign: an instance joins the team, recovers what killed runs left, opens
 * the folder and starts its fuzzer. It holds the membership lock until the folder is open. */
#pragma once

#include "fuzz/campaign/campaign_state.h"

void campaign_step_joining(Campaign *campaign);
bool campaign_step_recovering(Campaign *campaign, GError **error);
