#include "fuzz/fleet/fuzzer_run.h"

#include "base/files.h"
#include "base/waiting.h"
#include "fuzz/engine/last_words.h"
#include "fuzz/fleet/corpus.h"

#include <math.h>
#include <unistd.h>

/* Longer than the 25 s that one input may take. */
#define STALL_S 60
#define SHORTEST_SAMPLE_S 1
#define LONGEST_SAMPLE_S 60
/* AFL++ runs each input of its corpus about eight times before it fuzzes. */
#define RUNS_TO_LOAD_AN_INPUT 10
#define CHECK_EVERY_S 0.1

struct FuzzerRun {
    char *folder;
    HarnessCommand command;
    RunOptions options;
    Campaign *campaign;
    double loading_inputs; /* until it has run this many, it may still be loading its corpus */

    /* The totals at the last report. The crashes include those of earlier runs, so they are NaN
     * until the campaign has been seen fuzzing. */
    double reported_cpu_s, reported_inputs, reported_crashes;
};

void turn_report_clear(TurnReport *report)
{
    json_decref(report->status);
    g_free(report->end_reason);
}

FuzzerRun *fuzzer_run_start(const Fleet *fleet, const Job *job, GPtrArray *warnings, GError **error)
{
    g_autoptr(FuzzerRun) run = g_new0(FuzzerRun, 1);
    run->folder = fleet_target_folder(fleet, job->harness->name);
    if (!harness_command(job->harness, run->folder, job->slot, &run->command, error))
        return NULL;

    double half_turn_s = ceil(job->turn_s / 2);
    run->loading_inputs = RUNS_TO_LOAD_AN_INPUT * (double)corpus_size(run->folder);
    run->reported_crashes = NAN;
    run->options = (RunOptions){.folder = run->folder,
                                .subject = job->harness->name,
                                .forecaster = fleet->sharing.forecaster,
                                .sample_s = CLAMP(half_turn_s, SHORTEST_SAMPLE_S, LONGEST_SAMPLE_S),
                                .max_time_s = LONGEST_TRIAL_S,
                                .min_time_s = NAN,
                                .stall_s = STALL_S,
                                .needs_all_reruns = true};

    Engine *engine = engine_of_command((const char **)run->command.words, run->command.environment,
                                       run->folder, error);
    if (!engine)
        return NULL;

    run->campaign = campaign_new(&run->options, engine, warnings, error);
    if (!run->campaign)
        return NULL;
    return g_steal_pointer(&run);
}

void fuzzer_run_free(FuzzerRun *run)
{
    if (!run)
        return;

    campaign_free(run->campaign);
    harness_command_clear(&run->command);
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

static double status_number(const FuzzerRun *run, const char *key)
{
    g_autoptr(json_t) status = campaign_progress(run->campaign);
    return json_number_at(status, key);
}

void fuzzer_run_turn(FuzzerRun *run, const Job *job, double (*spent_s)(void *data), void *data,
                     bool *is_interrupted)
{
    double next_check_s = 0;

    while (!campaign_has_ended(run->campaign)) {
        step(run, MAX(next_check_s - steady_time_s(), CHECK_EVERY_S), is_interrupted);
        if (steady_time_s() < next_check_s || *is_interrupted)
            continue;

        double so_far_s = spent_s(data);
        if (isnan(run->reported_crashes) && campaign_is_fuzzing(run->campaign))
            run->reported_crashes = status_number(run, "crashes");
        if (so_far_s >= job->turn_s && campaign_is_fuzzing(run->campaign))
            return;

        /* One core cannot spend faster than the clock runs, so once the fuzzing has begun, the next
         * check can wait for half of what is left. */
        double wait_s = 0;
        if (!isnan(run->reported_crashes))
            wait_s = MAX((job->turn_s - so_far_s) / 2, CHECK_EVERY_S);
        next_check_s = steady_time_s() + wait_s;
    }
}

bool fuzzer_run_is_fuzzing(const FuzzerRun *run)
{
    return campaign_is_fuzzing(run->campaign);
}

bool fuzzer_run_is_loading(const FuzzerRun *run)
{
    return fuzzer_run_is_fuzzing(run) && status_number(run, "own_inputs") < run->loading_inputs;
}

static void delete_artifacts(const Fuzzer *fuzzer)
{
    for (ArtifactClass artifact_class = 0; artifact_class < N_ARTIFACT_CLASSES; artifact_class++) {
        g_autoptr(GPtrArray) paths = fuzzer->kind->list_artifacts(fuzzer, artifact_class);
        for (guint i = 0; i < paths->len; i++)
            unlink(paths->pdata[i]);
    }
}

void fuzzer_run_stop(FuzzerRun *run, bool *is_interrupted)
{
    campaign_stop(run->campaign);
    while (!campaign_has_ended(run->campaign))
        step(run, INFINITY, is_interrupted);

    g_autoptr(Fuzzer) fuzzer = harness_fuzzer(&run->command);
    if (!fuzzer || campaign_error(run->campaign))
        return;

    /* A campaign that ended without an error has its own copy of each artifact. */
    corpus_collect(fuzzer, run->folder, NULL);
    delete_artifacts(fuzzer);
}

static bool has_ended_by_itself(const FuzzerRun *run, const json_t *result)
{
    if (!result)
        return false;
    if (campaign_error(run->campaign))
        return true;
    return !g_str_equal(json_text_at(result, "reason"), "interrupted");
}

static char *describe_end(const FuzzerRun *run, const json_t *result)
{
    if (campaign_error(run->campaign))
        return g_strdup(campaign_error(run->campaign)->message);
    if (g_str_equal(json_text_at(result, "reason"), "stalled"))
        return g_strdup_printf("it ran no input for %d s", STALL_S);

    g_autofree char *words = last_words(json_text_at(result, "log"));
    return g_strdup_printf("the fuzzer ended with status %.0f: %s",
                           json_number_at(result, "fuzzer_status"), words);
}

TurnReport fuzzer_run_report(FuzzerRun *run)
{
    json_t *status = campaign_progress(run->campaign);
    const json_t *result = campaign_result(run->campaign);
    double crashes = json_number_at(status, "crashes");

    /* fmax gives 0 crashes while `reported_crashes` is NaN. */
    TurnReport report = {.status = status,
                         .fuzzer_cpu_s = json_number_at(status, "own_cpu_s") - run->reported_cpu_s,
                         .inputs = json_number_at(status, "own_inputs") - run->reported_inputs,
                         .crashes = fmax(crashes - run->reported_crashes, 0),
                         .has_ended = has_ended_by_itself(run, result)};
    if (report.has_ended)
        report.end_reason = describe_end(run, result);

    run->reported_cpu_s += report.fuzzer_cpu_s;
    run->reported_inputs += report.inputs;
    run->reported_crashes = crashes;
    return report;
}
