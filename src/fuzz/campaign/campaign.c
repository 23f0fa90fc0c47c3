/* A campaign is a state machine. This file makes it, steps it and gives its result; the phases and
 * the roles are in the campaign_*.c files. */
#include "fuzz/campaign/campaign.h"

#include "base/text.h"
#include "fuzz/campaign/campaign_end.h"
#include "fuzz/campaign/campaign_fuzz.h"
#include "fuzz/campaign/campaign_start.h"
#include "fuzz/campaign/startup.h"

#include <math.h>

/* Between steps while something is about to happen. */
#define BUSY_DELAY_S 0.005

static void copy_known_bugs(Campaign *campaign)
{
    g_autoptr(GPtrArray) ids = string_map_keys(campaign->options->known);
    for (guint i = 0; i < ids->len; i++)
        g_hash_table_add(campaign->known, g_strdup(ids->pdata[i]));
}

static bool prepare_director(Campaign *campaign, GError **error)
{
    const DirectorOptions *directing = &campaign->options->directing;
    Engine *engine = campaign->engine;
    if (!directing->places_path)
        return true;

    campaign->director =
        director_new(directing, engine->fuzzers, engine->scratch, campaign->warnings, error);
    if (!campaign->director)
        return false;

    engine->environment = director_environment(campaign->director, engine->environment);
    engine->is_steered = director_uses_plugin(campaign->director);
    return true;
}

Campaign *campaign_new(const RunOptions *options, Engine *engine, GPtrArray *warnings,
                       GError **error)
{
    g_autoptr(Campaign) campaign = g_new(Campaign, 1);
    *campaign = (Campaign){.options = options,
                           .warnings = warnings,
                           .engine = engine,
                           .known = string_map_new(NULL),
                           .next_check_s = -INFINITY,
                           .next_save_s = -INFINITY};

    if (!startup_check_folder(options, error))
        return NULL;
    if (!options_criterion(options, &campaign->criterion, error))
        return NULL;
    if (options->known)
        copy_known_bugs(campaign);
    if (!prepare_director(campaign, error))
        return NULL;

    /* This comes last, since it is the first to write into the folder. */
    campaign->team = team_open(options->folder, error);
    if (!campaign->team)
        return NULL;
    return g_steal_pointer(&campaign);
}

void campaign_free(Campaign *campaign)
{
    if (!campaign)
        return;

    director_free(campaign->director);
    campaign->engine->kind->free(campaign->engine);
    sampler_free(campaign->sampler);
    backlog_free(campaign->backlog);
    counts_free(campaign->counts);
    team_free(campaign->team);

    g_clear_pointer(&campaign->killed_runs, g_ptr_array_unref);
    g_hash_table_unref(campaign->known);
    g_clear_error(&campaign->error);
    status_free(campaign->result);
    g_free(campaign->instance);
    g_free(campaign);
}

static bool step_phase(Campaign *campaign, GError **error)
{
    switch (campaign->phase) {
    case PHASE_JOINING:
        campaign_step_joining(campaign);
        return true;
    case PHASE_RECOVERING:
        return campaign_step_recovering(campaign, error);
    case PHASE_FUZZING:
        return campaign_step_fuzzing(campaign, error);
    case PHASE_STOPPING:
        return campaign_step_stopping(campaign, error);
    case PHASE_COUNTING:
        return campaign_step_counting(campaign, error);
    case PHASE_RERUNNING:
        return campaign_step_rerunning(campaign, error);
    case PHASE_LEAVING:
        return campaign_step_leaving(campaign, error);
    default:
        return true;
    }
}

/* After an error the remaining phases still run, and save what they can. One that comes before
 * anything has fuzzed ends the campaign at once. */
static void note_error(Campaign *campaign, const GError *error)
{
    if (!campaign->error)
        campaign->error = g_error_copy(error);
    campaign_interrupt(campaign);

    if (campaign->phase == PHASE_RECOVERING) {
        team_leave(campaign->team);
        campaign_enter_phase(campaign, PHASE_ENDED);
    }
}

/* Without the lead, or after an error, only the artifacts are known. */
static void complete_result(Campaign *campaign)
{
    if (campaign->result)
        return;

    campaign->result = status_new();
    campaign->result->reason = campaign->reason;
    campaign->others_go_on = team_has_others(campaign->team);
    if (campaign->backlog)
        listing_fill(&campaign->result->listing, campaign->backlog->ledger, campaign->known);
}

static double delay_until_next_step_s(const Campaign *campaign)
{
    if (campaign->is_busy)
        return BUSY_DELAY_S;
    if (campaign->phase == PHASE_FUZZING)
        return MAX(campaign->next_check_s - campaign->now_s, 0);
    return CLOCK_TICK_S;
}

double campaign_step(Campaign *campaign, double now_s)
{
    if (campaign->phase == PHASE_ENDED)
        return INFINITY;

    campaign->now_s = now_s;
    campaign->is_busy = false;

    g_autoptr(GError) error = NULL;
    if (!step_phase(campaign, &error))
        note_error(campaign, error);
    if (campaign->phase == PHASE_ENDED)
        complete_result(campaign);

    return delay_until_next_step_s(campaign);
}

void campaign_stop(Campaign *campaign)
{
    if (!campaign->reason)
        campaign->reason = END_INTERRUPTED;
}

void campaign_interrupt(Campaign *campaign)
{
    campaign->is_interrupted = true;
    campaign_stop(campaign);
}

bool campaign_is_fuzzing(const Campaign *campaign)
{
    return campaign->phase == PHASE_FUZZING && !campaign->reason;
}

RunFigures campaign_run_figures(Campaign *campaign)
{
    const CoverageMap *run = campaign_run_counts(campaign);
    const Backlog *backlog = campaign->backlog;

    return (RunFigures){.inputs = (double)run->inputs,
                        .cpu_s = run->cpu_s,
                        .edges = run->edges,
                        .has_loaded = campaign->engine->has_loaded,
                        .has_artifacts =
                            backlog && backlog->own_inputs > campaign->earlier_artifacts,
                        .others_go_on = campaign->others_go_on,
                        .fuzzer_status = campaign->engine->status,
                        .log = campaign->engine->log};
}

const Ledger *campaign_ledger(const Campaign *campaign)
{
    return campaign->backlog ? campaign->backlog->ledger : NULL;
}

bool campaign_has_ended(const Campaign *campaign)
{
    return campaign->phase == PHASE_ENDED;
}

const Status *campaign_result(const Campaign *campaign)
{
    return campaign->result;
}

const GError *campaign_error(const Campaign *campaign)
{
    return campaign->error;
}
