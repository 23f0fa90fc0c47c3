#include "fuzz/campaign/campaign_start.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/collector.h"
#include "fuzz/bugs/upgrade.h"
#include "fuzz/campaign/build.h"
#include "fuzz/campaign/campaign_leader.h"
#include "fuzz/campaign/startup.h"

#include <string.h>

/* The first to join clears up after everyone. A later one does so only for its own slot. */
static GPtrArray *list_killed_runs(const Campaign *campaign)
{
    if (team_has_others(campaign->team))
        return prefix_glob(campaign->instance, RUN_SUFFIX);

    g_autofree char *instances = g_path_get_dirname(campaign->instance);
    return folder_glob(instances, "*" RUN_SUFFIX);
}

void campaign_step_joining(Campaign *campaign)
{
    if (campaign->reason) {
        campaign_enter_phase(campaign, PHASE_ENDED);
        return;
    }
    if (!team_lock_membership(campaign->team))
        return;

    campaign->instance = team_join(campaign->team);
    campaign->killed_runs = list_killed_runs(campaign);
    campaign_enter_phase(campaign, PHASE_RECOVERING);
}

static void tell_start(const Campaign *campaign)
{
    const RunOptions *options = campaign->options;

    if (campaign->is_over) {
        options_tell(options,
                     "%s has reached its end already; to go on, pass a longer --window, --worth, "
                     "--min-time or --max-time",
                     options->folder);
        return;
    }
    if (!campaign_is_leader(campaign)) {
        options_tell(options, "Joining the campaign that runs in %s", options->folder);
        return;
    }

    const char *verb = campaign_age_s(campaign) > 0 ? "Resuming" : "Recording into";
    ShortText max_time = duration_text(options->max_time_s);
    if (!options_stop_early(options)) {
        options_tell(options, "%s %s, for at most %s", verb, options->folder, max_time.text);
        return;
    }

    g_autofree char *criterion = criterion_text(&campaign->criterion);
    options_tell(options, "%s %s, for at most %s or until: %s", verb, options->folder,
                 max_time.text, criterion);
}

/* Only the first instance can begin a new record for a rebuilt target. */
static bool check_build(const Campaign *campaign, bool is_first, GError **error)
{
    const char *folder = campaign->options->folder;
    const GPtrArray *fuzzers = campaign->engine->fuzzers;
    const Fuzzer *fuzzer = fuzzers->len ? fuzzers->pdata[0] : NULL;
    const char *target = fuzzer ? fuzzer->target : NULL;

    if (is_first)
        return startup_prepare_folder(campaign->options, target, error);
    if (upgrade_is_due(folder))
        return fail(
            error,
            "%s: another release of vpfuzz runs in it; stop that first, or choose another -o",
            folder);
    if (target && build_was_replaced(folder, target))
        return fail(error,
                    "%s: was rebuilt since the campaign in %s started; stop its instances first, "
                    "or choose another -o",
                    target, folder);
    return true;
}

static bool take_role(Campaign *campaign, GError **error)
{
    if (team_take_lead(campaign->team))
        return campaign_become_leader(campaign, error);
    return campaign_open_backlog(campaign, error);
}

static bool open_folder(Campaign *campaign, GError **error)
{
    bool is_first = !team_has_others(campaign->team);
    if (!check_build(campaign, is_first, error))
        return false;
    team_add_known(campaign->options->folder, campaign->known);

    campaign->counts = counts_open(campaign->instance, error);
    if (!campaign->counts)
        return false;
    if (!take_role(campaign, error))
        return false;

    campaign_gather_artifacts(campaign);
    if (is_first)
        backlog_adopt_pending(campaign->backlog);

    return campaign_note_binaries(campaign, error);
}

static bool begin(Campaign *campaign, GError **error)
{
    if (campaign->options->fuzzes_nothing)
        campaign->reason = END_INTERRUPTED;

    bool is_resumed = settings_exist(campaign->options->folder);
    if (!open_folder(campaign, error))
        return false;

    team_unlock_membership(campaign->team);
    tell_start(campaign);
    if (campaign->reason) {
        campaign_enter_phase(campaign, PHASE_RERUNNING);
        return true;
    }

    campaign->clock.last_s = campaign->now_s;
    campaign->earlier_artifacts = campaign->backlog->own_inputs;
    campaign_enter_phase(campaign, PHASE_FUZZING);
    return campaign->engine->kind->start(campaign->engine, campaign->instance, is_resumed, error);
}

/* Killed runs are recovered one at a time. */
bool campaign_step_recovering(Campaign *campaign, GError **error)
{
    Engine *engine = campaign->engine;
    campaign->is_busy = true;

    bool is_running;
    if (!engine->kind->poll(engine, &is_running, error))
        return false;
    if (is_running)
        return true;
    if (!campaign->killed_runs->len)
        return begin(campaign, error);

    g_autofree char *instance = g_ptr_array_steal_index(campaign->killed_runs, 0);
    char *suffix = strrchr(instance, '.');
    *suffix = '\0';
    return engine->kind->recover(engine, instance, error);
}
