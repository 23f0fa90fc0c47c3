/* A follower's part in a campaign: it publishes its counts for the leader, ends when the leader
 * says so, and takes over when the leader is gone. */
#pragma once

#include "fuzz/campaign/campaign_state.h"

bool campaign_follow(Campaign *campaign, GError **error);
