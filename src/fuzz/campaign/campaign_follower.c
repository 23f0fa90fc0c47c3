#include "fuzz/campaign/campaign_follower.h"

#include "fuzz/campaign/campaign_leader.h"

#define PUBLISHES_PER_SAMPLE 3
/* How long past --max-time it waits for the leader's word: the sum of these two. */
#define LEADER_GRACE_SAMPLES 2
#define LEADER_GRACE_S 1

static bool take_over(Campaign *campaign, GError **error)
{
    if (!campaign_become_leader(campaign, error))
        return false;

    if (campaign->is_over)
        return team_announce_end(campaign->team, campaign->reason, error);
    return true;
}

static bool publish_counts_if_due(Campaign *campaign, GError **error)
{
    if (campaign->now_s < campaign->next_save_s)
        return true;
    campaign->next_save_s = campaign->now_s + campaign->options->sample_s / PUBLISHES_PER_SAMPLE;

    campaign->engine->kind->ask_for_counts(campaign->engine);
    return counts_publish(campaign->counts, campaign_run_counts(campaign), error);
}

bool campaign_follow(Campaign *campaign, GError **error)
{
    /* A leader announces the end before it gives up the lead. So the lock is tried first, and the
     * announcement read after it, or a successor could miss the end. */
    bool has_lead = team_take_lead(campaign->team);
    campaign->reason = team_end_reason(campaign->team);
    campaign->is_over = campaign->reason != END_NONE;
    if (campaign->is_over)
        return true;
    if (has_lead)
        return take_over(campaign, error);

    /* A frozen leader must not keep the others going for ever. */
    const RunOptions *options = campaign->options;
    double latest_s =
        options->max_time_s + LEADER_GRACE_SAMPLES * options->sample_s + LEADER_GRACE_S;
    if (campaign_age_s(campaign) >= latest_s)
        campaign->reason = END_MAX_TIME;

    return publish_counts_if_due(campaign, error);
}
