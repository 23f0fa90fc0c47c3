#include "fuzz/campaign/campaign_fuzz.h"

#include "fuzz/campaign/campaign_follower.h"
#include "fuzz/campaign/campaign_leader.h"

/* A check costs CPU time, so a tick grows to the time spent fuzzing divided by this. */
#define TICKS_PER_RUN 100
#define MIN_TICKS_PER_SAMPLE 4
#define TICKS_PER_LEARNING 10

/* Takes in the functions that the target has loaded. This does not wait for a sample, so that
 * predictions for another program are refused at once. */
static bool learn_new_code(Campaign *campaign, GError **error)
{
    Engine *engine = campaign->engine;
    if (!campaign->clock.last.activity)
        return true;

    if (!campaign->has_begun)
        engine->kind->ask_for_counts(engine);
    campaign->has_begun = true;

    bool has_counted = engine->kind->has_counted(engine);
    if (!campaign_check_functions(campaign, error))
        return false;
    if (!has_counted || campaign->now_s < campaign->next_learning_s)
        return true;

    const CoverageMap *run = campaign_run_counts(campaign);
    if (campaign->noted_probes || campaign->lacks_functions)
        campaign->next_learning_s = campaign->now_s + TICKS_PER_LEARNING * campaign->clock.tick_s;
    if (run->probes->len == campaign->noted_probes)
        return true;

    campaign->noted_probes = run->probes->len;
    if (!campaign_note_binaries(campaign, error))
        return false;
    if (campaign_is_leader(campaign))
        return record_learn_functions(campaign->sampler->record, run, error);
    return true;
}

static double next_tick_s(const Campaign *campaign)
{
    double fuzzed_s = campaign->now_s - campaign->phase_start_s;
    double tick_s = CLAMP(fuzzed_s / TICKS_PER_RUN, CLOCK_TICK_S, CLOCK_LONGEST_TICK_S);
    return MIN(tick_s, campaign->options->sample_s / MIN_TICKS_PER_SAMPLE);
}

static bool lead_or_follow(Campaign *campaign, GError **error)
{
    if (campaign_is_leader(campaign))
        return campaign_lead(campaign, error);
    return campaign_follow(campaign, error);
}

static bool check_fuzzer(Campaign *campaign, GError **error)
{
    Engine *engine = campaign->engine;
    bool is_running;
    if (!engine->kind->poll(engine, &is_running, error))
        return false;

    Heartbeat heartbeat = engine->kind->heartbeat(engine);
    run_clock_advance(&campaign->clock, campaign->now_s, heartbeat);
    campaign->clock.tick_s = next_tick_s(campaign);
    campaign->next_check_s = campaign->now_s + campaign->clock.tick_s;

    if (!is_running) {
        campaign->reason = END_FUZZER_EXITED;
        return true;
    }

    if (!learn_new_code(campaign, error))
        return false;
    if (!lead_or_follow(campaign, error))
        return false;

    double stall_s = options_stall_s(campaign->options, &campaign->criterion, campaign->has_begun);
    if (!campaign->reason && campaign->clock.idle_s >= stall_s)
        campaign->reason = END_STALLED;
    return true;
}

static bool direct(Campaign *campaign, GError **error)
{
    if (!campaign->director)
        return true;

    if (director_interval_is_over(campaign->director, campaign_age_s(campaign))) {
        if (!campaign_end_directing_interval(campaign, error))
            return false;
    }
    return director_steer(campaign->director, campaign->engine->fuzzers, campaign->now_s,
                          &campaign->is_busy, error);
}

bool campaign_step_fuzzing(Campaign *campaign, GError **error)
{
    bool check_is_due = !campaign->reason && campaign->now_s >= campaign->next_check_s;
    if (check_is_due && !check_fuzzer(campaign, error))
        return false;

    if (campaign->reason) {
        campaign->engine->kind->stop(campaign->engine);
        campaign_enter_phase(campaign, PHASE_STOPPING);
        return true;
    }

    bool has_more = false;
    if (!campaign_work_on_backlog(campaign, &has_more, error))
        return false;
    return direct(campaign, error);
}
