#include "fuzz/fleet/fuzzer_run.h"

#include "base/files.h"
#include "base/waiting.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/engine/last_words.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/following.h"
#include "fuzz/fleet/launch.h"
#include "fuzz/fleet/slow.h"
#include "fuzz/fleet/timings.h"
#include "fuzz/fleet/workplaces.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* A fuzzer that runs no input for this long, beyond what one may take, has stalled. */
#define STALL_S 35
#define SHORTEST_SAMPLE_S 1
#define LONGEST_SAMPLE_S 60
/* AFL++ runs each input of its corpus about eight times before it fuzzes. */
#define RUNS_TO_LOAD_AN_INPUT 10
#define CHECK_EVERY_S 0.1
/* libFuzzer can take twice its limit to end an input. */
#define LIMITS_TO_END 3
/* No input in a part of the corpus takes more than this share of the turn. */
#define SLOWEST_IN_PART_SHARE 0.02

/* In memory that is shared with the watchdog. */
typedef struct {
    atomic_size_t all, after_failure;
} Restarts;

struct FuzzerRun {
    char *folder;
    TargetLaunch *launch;
    RunOptions options;
    Campaign *campaign;
    size_t corpus_size; /* as it started */
    LaunchStyle style;
    bool is_varied, is_steered;
    bool was_stopped_loading; /* libFuzzer loads on, and then ends without fuzzing */

    Restarts *restarts;

    /* The totals at the last report. The crashes include those of earlier runs, so they are NaN
     * until the campaign has been seen fuzzing. */
    double reported_cpu_s, reported_inputs, reported_crashes;
    size_t reported_restarts, reported_failures;
};

/* An artifact that is in the corpus too, as a leak's input is, would end the fuzzer whenever it
 * starts. */
static void set_aside(const FuzzerRun *run, const GString *input, ArtifactClass class, bool is_cut)
{
    if (is_cut)
        slow_keep_cut(run->folder, input, NULL);
    else
        corpus_move_copy(run->folder, input, (Shelf) class, NULL);

    if (run->style.is_partial) {
        g_autofree char *work = launch_work_folder(run->folder, run->style);
        corpus_move_copy(work, input, (Shelf) class, NULL);
    }
}

/* Its campaign has a copy of each that is a failure. Returns how many there were of any kind. */
static size_t clear_artifacts(const FuzzerRun *run, bool *has_failure)
{
    const Fuzzer *fuzzer = run->launch->fuzzer;
    size_t count = 0;

    for (ArtifactClass class = 0; class < N_ARTIFACT_CLASSES; class ++) {
        g_autoptr(GPtrArray) paths = fuzzer->kind->list_artifacts(fuzzer, class);
        bool is_cut = class == ARTIFACT_TIMEOUT && fuzzer->cuts_inputs_short;

        for (guint i = 0; i < paths->len; i++) {
            g_autoptr(GString) input = file_read(paths->pdata[i], NULL);
            if (input)
                set_aside(run, input, class, is_cut);
            if (!is_cut)
                *has_failure = true;
            unlink(paths->pdata[i]);
            count++;
        }
    }
    return count;
}

/* Runs in the watchdog. An end that no artifact explains is left for the fleet to judge. */
static bool prepare_restart(void *data)
{
    const FuzzerRun *run = data;
    bool has_failure = false;
    if (!clear_artifacts(run, &has_failure))
        return false;

    run->restarts->all++;
    run->restarts->after_failure += has_failure;
    return true;
}

static FuzzerRun *run_new(const Fleet *fleet, const Target *target, LaunchStyle style,
                          GError **error)
{
    g_autoptr(FuzzerRun) run = g_new0(FuzzerRun, 1);
    run->folder = fleet_target_folder(fleet, target->name);
    run->reported_crashes = NAN;
    run->style = style;
    run->style.is_for_fuzzing = true;
    run->launch = target_launch_new(target, run->folder, run->style, error);
    if (!run->launch)
        return NULL;

    void *shared = mmap(NULL, sizeof *run->restarts, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_null(error, "there is no memory left");
    run->restarts = shared;

    run->options = (RunOptions){.folder = run->folder,
                                .subject = target->name,
                                .forecaster = fleet->sharing.forecaster,
                                .sample_s = LONGEST_SAMPLE_S,
                                .max_time_s = LONGEST_TRIAL_S,
                                .min_time_s = NAN,
                                .stall_s = STALL_S + 2 * target->timeout_s,
                                .needs_all_reruns = true};
    return g_steal_pointer(&run);
}

static bool begin_campaign(FuzzerRun *run, GPtrArray *warnings, GError **error)
{
    const Fuzzer *fuzzer = run->launch->fuzzer;

    FuzzCommand command = {
        .words = (const char **)fuzzer->words,
        .environment = fuzzer->environment,
        .folder = fuzzer->folder,
        .prepare_restart = fuzzer->kind->ends_at_artifact ? prepare_restart : NULL,
        .data = run,
        .grace_s = fuzzer->cuts_inputs_short ? LIMITS_TO_END * run->style.limit_s : 0};

    if (access(fuzzer->words[0], X_OK) != 0)
        return fail(error, "it needs %s, which is not installed", path_name(fuzzer->words[0]));

    Engine *engine = engine_of_command(&command, run->folder, error);
    if (!engine)
        return false;

    run->campaign = campaign_new(&run->options, engine, warnings, error);
    return run->campaign != NULL;
}

bool fuzzer_run_open(const Fleet *fleet, const Target *target, bool is_rebuilt, GPtrArray *warnings,
                     GError **error)
{
    g_autoptr(FuzzerRun) run = run_new(fleet, target, (LaunchStyle){0}, error);
    if (!run)
        return false;

    run->options.fuzzes_nothing = true;
    run->options.is_rebuilt = is_rebuilt;
    if (!begin_campaign(run, warnings, error))
        return false;

    while (!campaign_has_ended(run->campaign)) {
        if (interrupts_pending())
            campaign_interrupt(run->campaign);
        double pause_s = campaign_step(run->campaign, steady_time_s());
        if (!campaign_has_ended(run->campaign))
            pause_for(pause_s);
    }

    if (campaign_error(run->campaign))
        return fail(error, "%s", campaign_error(run->campaign)->message);
    return !interrupts_pending() || fail(error, "it was interrupted");
}

/* The `stored` of the inputs that the turn starts from; none for the whole corpus. */
static GPtrArray *choose_part(const Fleet *fleet, const char *folder, Job *job, GError **error)
{
    double longest_s = SLOWEST_IN_PART_SHARE * job->turn_s;
    if (job->is_steered) {
        GPtrArray *nearest = following_aim(fleet, folder, fmax(longest_s, job->limit_s), error);
        if (!nearest || nearest->len)
            return nearest;

        g_ptr_array_unref(nearest);
        job->is_steered = false;
    }

    GPtrArray *stored =
        job->part_share > 0 ? timings_list_faster(folder, longest_s) : strings_new();
    double count = ceil(job->part_share * stored->len);
    while (stored->len > count)
        g_ptr_array_remove_index_fast(stored, g_random_int() % stored->len);
    return stored;
}

FuzzerRun *fuzzer_run_start(const Fleet *fleet, Job *job, GPtrArray *warnings, GError **error)
{
    g_autofree char *folder = fleet_target_folder(fleet, job->target->name);

    if (!corpus_fill_if_empty(folder, error))
        return NULL;

    g_autoptr(GPtrArray) part = choose_part(fleet, folder, job, error);
    if (!part || !workplaces_fill_part(folder, job->slot, part, error))
        return NULL;

    LaunchStyle style = {.slot = job->slot, .limit_s = job->limit_s, .is_partial = part->len > 0};
    g_autoptr(FuzzerRun) run = run_new(fleet, job->target, style, error);
    if (!run || !workplaces_refresh_queue(run->launch->fuzzer, folder, error))
        return NULL;

    run->corpus_size = part->len ? part->len : corpus_count(folder, SHELF_CORPUS);
    run->is_varied = job->is_varied;
    run->is_steered = job->is_steered;
    run->options.is_prepared = true;
    run->options.sample_s = CLAMP(ceil(job->turn_s / 2), SHORTEST_SAMPLE_S, LONGEST_SAMPLE_S);
    return begin_campaign(run, warnings, error) ? g_steal_pointer(&run) : NULL;
}

void fuzzer_run_free(FuzzerRun *run)
{
    if (!run)
        return;

    campaign_free(run->campaign);
    if (run->restarts)
        munmap(run->restarts, sizeof *run->restarts);
    target_launch_free(run->launch);
    g_free(run->folder);
    g_free(run);
}

static void step(FuzzerRun *run, double longest_pause_s, bool *is_interrupted)
{
    if (interrupts_take()) {
        *is_interrupted = true;
        campaign_interrupt(run->campaign);
    }

    double pause_s = campaign_step(run->campaign, steady_time_s());
    if (!campaign_has_ended(run->campaign))
        pause_for(MIN(pause_s, longest_pause_s));
}

const Ledger *fuzzer_run_ledger(const FuzzerRun *run)
{
    return campaign_ledger(run->campaign);
}

static double count_crashes(const FuzzerRun *run)
{
    const Ledger *ledger = fuzzer_run_ledger(run);
    return ledger ? (double)ledger_count(ledger, ARTIFACT_CRASH, INFINITY) : 0;
}

/* A target may hide the fuzzer's output, and the number of inputs must then tell. */
static bool has_loaded(const FuzzerRun *run)
{
    RunFigures figures = campaign_run_figures(run->campaign);
    double loads = 1 + (double)run->restarts->all;
    if (run->was_stopped_loading)
        return false;
    return figures.has_loaded ||
           figures.inputs > loads * RUNS_TO_LOAD_AN_INPUT * (double)(run->corpus_size + 1);
}

static bool has_begun(const FuzzerRun *run)
{
    return run->restarts->all > 0 || campaign_run_figures(run->campaign).inputs > 0;
}

void fuzzer_run_turn(FuzzerRun *run, const Job *job, double (*spent_s)(void *data), void *data,
                     bool *is_interrupted)
{
    double next_check_s = 0;

    while (!campaign_has_ended(run->campaign)) {
        step(run, MAX(next_check_s - steady_time_s(), CHECK_EVERY_S), is_interrupted);
        if (steady_time_s() < next_check_s || !campaign_is_fuzzing(run->campaign))
            continue;

        if (isnan(run->reported_crashes))
            run->reported_crashes = count_crashes(run);

        double so_far_s = spent_s(data);
        if (so_far_s >= job->turn_s && has_begun(run))
            return;

        /* One core cannot spend faster than the clock runs, so half of what is left can pass. */
        next_check_s = steady_time_s() + MAX((job->turn_s - so_far_s) / 2, CHECK_EVERY_S);
    }
}

bool fuzzer_run_is_fuzzing(const FuzzerRun *run)
{
    return campaign_is_fuzzing(run->campaign);
}

bool fuzzer_run_is_loading(const FuzzerRun *run)
{
    return fuzzer_run_is_fuzzing(run) && !has_loaded(run) &&
           run->restarts->after_failure < HEALTH_STUCK_CRASHES;
}

bool fuzzer_run_suits(const FuzzerRun *run, const Job *job)
{
    return !run->is_varied && !job->is_varied && !run->is_steered && !job->is_steered;
}

void fuzzer_run_stop(FuzzerRun *run, double last_counts_s, bool *is_interrupted)
{
    run->options.last_counts_s = last_counts_s;
    run->was_stopped_loading = fuzzer_run_is_fuzzing(run) && !has_loaded(run);
    campaign_stop(run->campaign);
    while (!campaign_has_ended(run->campaign))
        step(run, INFINITY, is_interrupted);

    /* Only a campaign that ended without an error has its own copy of each artifact. */
    if (campaign_error(run->campaign))
        return;
    bool is_collected = corpus_collect(run->launch->fuzzer, run->folder, NULL);
    clear_artifacts(run, &(bool){false});
    if (run->style.is_partial && is_collected)
        workplaces_remove_part(run->folder, run->style.slot);

    g_autoptr(GPtrArray) logs =
        folder_glob(run->launch->fuzzer->output, "{HF.*,HONGGFUZZ.*,slow-unit-*}");
    for (guint i = 0; i < logs->len; i++)
        unlink(logs->pdata[i]);
}

/* NULL while it runs, and when we have stopped it. */
static char *describe_own_end(const FuzzerRun *run, RunFigures figures)
{
    if (!campaign_has_ended(run->campaign))
        return NULL;
    if (campaign_error(run->campaign))
        return g_strdup(campaign_error(run->campaign)->message);

    EndReason reason = campaign_result(run->campaign)->reason;
    if (reason == END_INTERRUPTED)
        return NULL;
    if (reason == END_STALLED)
        return g_strdup_printf("it ran no input for %.0f s", run->options.stall_s);

    g_autofree char *words = last_words(figures.log ? figures.log : "");
    return g_strdup_printf("the fuzzer ended with status %d: %s", figures.fuzzer_status, words);
}

TurnReport fuzzer_run_report(FuzzerRun *run)
{
    RunFigures figures = campaign_run_figures(run->campaign);
    double crashes = count_crashes(run);
    size_t all_restarts = run->restarts->all;
    size_t all_failures = run->restarts->after_failure;
    double restarts = (double)(all_restarts - run->reported_restarts);

    /* fmax passes over the NaN of `reported_crashes`. */
    TurnReport report = {.fuzzer_cpu_s = figures.cpu_s - run->reported_cpu_s,
                         .inputs = figures.inputs - run->reported_inputs,
                         .reloaded_inputs = restarts * (double)run->corpus_size,
                         .crashes = fmax(crashes - run->reported_crashes,
                                         (double)(all_failures - run->reported_failures)),
                         .edges = figures.edges,
                         .corpus_inputs = corpus_count(run->folder, SHELF_CORPUS),
                         .cut_inputs = corpus_count(run->folder, SHELF_CUT),
                         .is_partial = run->style.is_partial,
                         .is_varied = run->is_varied,
                         .is_steered = run->is_steered,
                         .has_loaded = has_loaded(run),
                         .has_artifacts = figures.has_artifacts,
                         .has_crashed = crashes > 0,
                         .end_reason = describe_own_end(run, figures)};

    run->reported_cpu_s = figures.cpu_s;
    run->reported_inputs = figures.inputs;
    run->reported_crashes = crashes;
    run->reported_restarts = all_restarts;
    run->reported_failures = all_failures;
    return report;
}
