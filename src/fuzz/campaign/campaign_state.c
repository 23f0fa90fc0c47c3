#include "fuzz/campaign/campaign_state.h"

#include "base/text.h"
#include "fuzz/campaign/build.h"

void campaign_enter_phase(Campaign *campaign, Phase phase)
{
    campaign->phase = phase;
    campaign->phase_start_s = campaign->now_s;
    campaign->is_busy = true;
}

bool campaign_phase_is_younger_than(const Campaign *campaign, double limit_s)
{
    return campaign->now_s < campaign->phase_start_s + limit_s;
}

bool campaign_is_leader(const Campaign *campaign)
{
    return campaign->sampler != NULL;
}

double campaign_age_s(const Campaign *campaign)
{
    return run_clock_age_s(&campaign->clock);
}

const CoverageMap *campaign_run_counts(const Campaign *campaign)
{
    return campaign->engine->kind->counts(campaign->engine);
}

bool campaign_counts_are_in(Campaign *campaign)
{
    Engine *engine = campaign->engine;

    if (!campaign->awaits_counts)
        engine->kind->ask_for_counts(engine);
    campaign->awaits_counts = !engine->kind->has_counted(engine);
    return !campaign->awaits_counts;
}

/* Without functions, a criterion that watches them would never be met. */
bool campaign_check_functions(Campaign *campaign, GError **error)
{
    if (!campaign->engine->missing || campaign->lacks_functions)
        return true;
    campaign->lacks_functions = true;

    bool has_switched = criterion_switch_to_edges(&campaign->criterion);
    warning_add(campaign->warnings, "functions cannot be measured%s. %s",
                has_switched ? ", so edges decide when to stop" : "", campaign->engine->missing);
    options_tell(campaign->options, "Going on with edges");

    if (has_switched && campaign_is_leader(campaign))
        return sampler_change_criterion(campaign->sampler, &campaign->criterion, error);
    return true;
}

bool campaign_note_binaries(Campaign *campaign, GError **error)
{
    g_autoptr(GHashTable) paths = string_map_new(NULL);
    campaign->engine->kind->list_binaries(campaign->engine, paths);

    if (campaign->noted_probes)
        build_check_probes(paths, campaign_run_counts(campaign), campaign->warnings);
    return build_note(campaign->options->folder, paths, error);
}

bool campaign_open_backlog(Campaign *campaign, GError **error)
{
    Backlog *backlog = backlog_open(campaign->options->folder, campaign->instance, error);
    if (!backlog)
        return false;

    backlog_free(campaign->backlog);
    campaign->backlog = backlog;
    return true;
}

/* Only the leader's times are recorded. Once no more samples will come, what is found counts at the
 * last one. */
static double time_of_new_artifacts_s(const Campaign *campaign)
{
    if (!campaign_is_leader(campaign))
        return 0;
    if (campaign->is_over || campaign->phase > PHASE_COUNTING)
        return record_length_s(campaign->sampler->record);
    return sampler_time_s(campaign->sampler, campaign_age_s(campaign));
}

void campaign_gather_artifacts(Campaign *campaign)
{
    backlog_gather(campaign->backlog, time_of_new_artifacts_s(campaign));
}

static bool awaits_fuzzer(const Artifact *artifact, void *data)
{
    Engine *engine = data;
    return engine->kind->awaits_fuzzer(engine, artifact);
}

bool campaign_work_on_backlog(Campaign *campaign, bool *has_more, GError **error)
{
    Engine *engine = campaign->engine;
    RerunState state;
    if (!engine->kind->poll_reruns(engine, &state, error))
        return false;

    if (state == RERUNS_BUSY)
        campaign->is_busy = true;
    *has_more = state != RERUNS_IDLE;
    if (*has_more)
        return true;

    if (campaign->phase != PHASE_FUZZING || campaign->fuzzers_seen != engine->fuzzers_seen)
        backlog_resume(campaign->backlog);
    campaign->fuzzers_seen = engine->fuzzers_seen;

    campaign_gather_artifacts(campaign);
    const Artifact *next;
    if (!backlog_next(campaign->backlog, awaits_fuzzer, engine, &next, error))
        return false;
    if (!next)
        return true;

    *has_more = true;
    campaign->is_busy = true;
    return engine->kind->rerun(engine, campaign->instance, next, error);
}

/* Each instance directs itself, and only the leader's intervals are recorded. */
bool campaign_end_directing_interval(Campaign *campaign, GError **error)
{
    if (!campaign->director)
        return true;

    const char *folder = campaign_is_leader(campaign) ? campaign->options->folder : NULL;
    return director_end_interval(campaign->director, campaign_age_s(campaign),
                                 campaign_run_counts(campaign), folder, error);
}
