/* The leader's part in a campaign: it takes the samples, writes the status and the tables of
 * artifacts, and tells the team when to end. */
#pragma once

#include "fuzz/campaign/campaign_state.h"

/* For an instance that has got the team's lead. */
bool campaign_become_leader(Campaign *campaign, GError **error);
bool campaign_lead(Campaign *campaign, GError **error);
Status *campaign_current_status(const Campaign *campaign);
/* Saves the tables of artifacts and status.json. */
bool campaign_publish_status(Campaign *campaign, GError **error);
