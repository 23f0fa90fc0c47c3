#include "fuzz/campaign/campaign_leader.h"

#include "base/text.h"
#include "fuzz/campaign/status_file.h"

#define SAVE_EVERY_S 1.0

Status *campaign_current_status(const Campaign *campaign)
{
    Status *status =
        sampler_status(campaign->sampler, campaign_run_counts(campaign), campaign->known);

    if (campaign->engine->missing)
        text_set(&status->missing, campaign->engine->missing);
    if (campaign->director)
        director_add_status(campaign->director, campaign_run_counts(campaign), &status->steering);
    return status;
}

bool campaign_publish_status(Campaign *campaign, GError **error)
{
    const RunOptions *options = campaign->options;
    Ledger *ledger = campaign->backlog->ledger;

    g_autoptr(Status) status = campaign_current_status(campaign);
    if (options->on_status && record_length_s(campaign->sampler->record) > 0 && !campaign->reason)
        options->on_status(status);

    campaign->next_save_s = campaign->now_s + SAVE_EVERY_S;
    if (ledger->has_changed && !ledger_save(ledger, error))
        return false;
    return status_write(status, options->folder, error);
}

bool campaign_become_leader(Campaign *campaign, GError **error)
{
    if (!campaign_open_backlog(campaign, error))
        return false;

    campaign->sampler =
        sampler_new(campaign->options, &campaign->criterion, campaign->backlog->ledger,
                    campaign->counts, campaign_run_counts(campaign), error);
    if (!campaign->sampler)
        return false;

    /* The clock goes on from the record, so time between runs does not count. */
    campaign->clock.age_s = record_length_s(campaign->sampler->record);

    EndReason recorded_reason = sampler_end_reason(campaign->sampler);
    if (!campaign->reason && recorded_reason) {
        campaign->reason = recorded_reason;
        campaign->is_over = true;
    }

    campaign_gather_artifacts(campaign);
    return campaign_publish_status(campaign, error);
}

static bool sample_and_decide(Campaign *campaign, GError **error)
{
    Sampler *sampler = campaign->sampler;

    bool has_turned_coarse = campaign->clock.last.is_coarse && !sampler->is_coarse;
    if (has_turned_coarse && campaign->options->min_inputs > 0)
        warning_add(campaign->warnings,
                    "this fuzzer counts its inputs only now and then, so --min-inputs "
                    "can keep it going until --max-time");

    if (!campaign_check_functions(campaign, error))
        return false;
    if (!sampler_take_sample(sampler, &campaign->clock, campaign_run_counts(campaign), false,
                             error))
        return false;

    campaign->reason = sampler_end_reason(sampler);
    campaign->is_over = campaign->reason != END_NONE;
    if (!campaign_publish_status(campaign, error))
        return false;

    if (campaign->is_over)
        return team_announce_end(campaign->team, campaign->reason, error);
    return true;
}

bool campaign_lead(Campaign *campaign, GError **error)
{
    campaign_gather_artifacts(campaign);

    if (sampler_sample_is_due(campaign->sampler, campaign_age_s(campaign))) {
        if (campaign_counts_are_in(campaign))
            return sample_and_decide(campaign, error);
    }

    /* The last sample can wait until the fuzzer has stopped. */
    if (campaign_age_s(campaign) >= campaign->options->max_time_s) {
        campaign->reason = END_MAX_TIME;
        return team_announce_end(campaign->team, campaign->reason, error);
    }

    if (campaign->backlog->ledger->has_changed && campaign->now_s >= campaign->next_save_s)
        return campaign_publish_status(campaign, error);
    return true;
}
