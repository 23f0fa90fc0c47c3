#include "fuzz/campaign/campaign_end.h"

#include "fuzz/campaign/campaign_leader.h"
#include "fuzz/campaign/status_file.h"

/* How long it waits for the last reruns, for the last counts, and for the membership lock. */
#define LAST_RERUNS_S 8
#define LAST_COUNTS_S 120
#define MEMBERSHIP_WAIT_S 60

bool campaign_step_stopping(Campaign *campaign, GError **error)
{
    bool is_running = false;
    bool is_fine = campaign->engine->kind->poll(campaign->engine, &is_running, error);
    campaign->is_busy = true;
    if (is_running)
        return is_fine;

    campaign->awaits_counts = false;
    campaign_enter_phase(campaign, is_fine ? PHASE_COUNTING : PHASE_RERUNNING);
    return is_fine;
}

static bool take_last_sample(Campaign *campaign, GError **error)
{
    campaign_gather_artifacts(campaign);

    if (!campaign_is_leader(campaign) || campaign->is_over || campaign->error)
        return true;
    return sampler_take_sample(campaign->sampler, &campaign->clock, campaign_run_counts(campaign),
                               true, error);
}

static bool record_last_counts(Campaign *campaign, GError **error)
{
    if (!campaign_check_functions(campaign, error))
        return false;
    if (!take_last_sample(campaign, error))
        return false;
    if (!campaign_note_binaries(campaign, error))
        return false;
    return campaign_end_directing_interval(campaign, error);
}

bool campaign_step_counting(Campaign *campaign, GError **error)
{
    bool has_last_sample = campaign->is_over && campaign_is_leader(campaign);
    bool needs_counts = !has_last_sample && !campaign->error;
    campaign->is_busy = true;

    if (needs_counts && !campaign_counts_are_in(campaign)) {
        double limit_s = campaign->is_interrupted ? LAST_RERUNS_S : LAST_COUNTS_S;
        if (campaign->options->last_counts_s > 0)
            limit_s = MIN(limit_s, campaign->options->last_counts_s);
        if (campaign_phase_is_younger_than(campaign, limit_s))
            return true;

        warning_add(campaign->warnings,
                    "the corpus is not all replayed, so more functions may be covered "
                    "than shown; going on with the campaign counts them");
    }

    bool is_fine = record_last_counts(campaign, error);
    campaign_enter_phase(campaign, PHASE_RERUNNING);
    return is_fine;
}

bool campaign_step_rerunning(Campaign *campaign, GError **error)
{
    bool has_more = false;
    bool is_fine = campaign_work_on_backlog(campaign, &has_more, error);

    bool has_no_limit = campaign->options->needs_all_reruns && !campaign->is_interrupted;
    bool has_time = has_no_limit || campaign_phase_is_younger_than(campaign, LAST_RERUNS_S);
    if (!is_fine || !has_more || !has_time)
        campaign_enter_phase(campaign, PHASE_LEAVING);
    return is_fine;
}

/* Whoever leaves after the leader adds its last artifacts to the record itself. */
static bool take_vacant_lead(Campaign *campaign, GError **error)
{
    if (campaign_is_leader(campaign))
        return true;
    if (!team_take_lead(campaign->team))
        return true;

    if (!campaign_become_leader(campaign, error))
        return false;
    return take_last_sample(campaign, error);
}

static bool save_final_state(Campaign *campaign, GError **error)
{
    EndReason team_reason = team_end_reason(campaign->team);
    if (team_reason) {
        campaign->reason = team_reason;
        campaign->is_over = true;
    }

    if (!take_vacant_lead(campaign, error))
        return false;

    campaign_gather_artifacts(campaign);
    if (campaign_is_leader(campaign) && !campaign_publish_status(campaign, error))
        return false;
    if (!counts_publish(campaign->counts, campaign_run_counts(campaign), error))
        return false;

    /* There is a result only once the campaign has ended for all. */
    if (!campaign_is_leader(campaign) || campaign->error)
        return true;
    if (!campaign->is_over && team_has_others(campaign->team))
        return true;

    campaign->result = campaign_current_status(campaign);
    return status_finish(campaign->result, campaign->sampler->record, campaign->reason, error);
}

bool campaign_step_leaving(Campaign *campaign, GError **error)
{
    bool has_lock = team_lock_membership(campaign->team);
    if (!has_lock && campaign_phase_is_younger_than(campaign, MEMBERSHIP_WAIT_S))
        return true;

    bool is_fine = save_final_state(campaign, error);
    team_leave(campaign->team);
    campaign_enter_phase(campaign, PHASE_ENDED);
    return is_fine;
}
