#include "fleet/stint.h"

#include "base/files.h"
#include "base/waiting.h"
#include "fleet/corpus.h"
#include "live/last_words.h"

#include <math.h>
#include <unistd.h>

/* Longer than the 25 s that one input may take. */
#define STALL_S 60
#define LONGEST_SAMPLE_S 60
/* AFL++ runs each input of its corpus about eight times before it fuzzes. */
#define RUNS_TO_LOAD_AN_INPUT 10
#define CHECK_EVERY_S 0.1

struct Stint {
    char *folder;
    HarnessCommand command;
    RunOptions options;
    Campaign *campaign;
    double loading_inputs;
    double told_cpu_s, told_inputs, told_crashes;
};

void account_clear(Account *account)
{
    json_decref(account->status);
    g_free(account->complaint);
}

void stint_free(Stint *stint)
{
    if (!stint)
        return;
    campaign_free(stint->campaign);
    harness_command_clear(&stint->command);
    g_free(stint->folder);
    g_free(stint);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stint, stint_free)

Stint *stint_start(const Fleet *fleet, const Job *job, GPtrArray *warnings, GError **error)
{
    g_autoptr(Stint) stint = g_new0(Stint, 1);
    stint->folder = fleet_target_folder(fleet, job->harness->name);
    if (!harness_command(job->harness, stint->folder, job->slot, &stint->command, error))
        return NULL;

    stint->loading_inputs = RUNS_TO_LOAD_AN_INPUT * (double)corpus_size(stint->folder);
    stint->told_crashes = NAN;
    stint->options = (RunOptions){.folder = stint->folder,
                                  .subject = job->harness->name,
                                  .forecaster = fleet->sharing.forecaster,
                                  .sample_s = CLAMP(ceil(job->turn_s / 2), 1, LONGEST_SAMPLE_S),
                                  .max_time_s = LONGEST_TRIAL_S,
                                  .min_time_s = NAN,
                                  .stall_s = STALL_S,
                                  .needs_all_replays = true};

    Engine *engine = engine_of_command((const char **)stint->command.words,
                                       stint->command.environment, stint->folder, error);
    stint->campaign = engine ? campaign_new(&stint->options, engine, warnings, error) : NULL;
    return stint->campaign ? g_steal_pointer(&stint) : NULL;
}

static void step(Stint *stint, double longest_pause_s, bool *is_interrupted)
{
    if (interrupts_take()) {
        *is_interrupted = true;
        campaign_interrupt(stint->campaign);
    }

    double pause_s = campaign_step(stint->campaign, steady_time_s());
    if (!campaign_has_ended(stint->campaign))
        pause_for(MIN(pause_s, longest_pause_s));
}

static double own_figure(const Stint *stint, const char *key)
{
    g_autoptr(json_t) status = campaign_glance(stint->campaign);
    return json_number_at(status, key);
}

/* One core cannot spend faster than the clock runs, so it need not be asked before then. */
void stint_run_turn(Stint *stint, const Job *job, double (*spent_s)(void *data), void *data,
                    bool *is_interrupted)
{
    for (double next_check_s = 0; !campaign_has_ended(stint->campaign);) {
        step(stint, MAX(next_check_s - steady_time_s(), CHECK_EVERY_S), is_interrupted);
        if (steady_time_s() < next_check_s || *is_interrupted)
            continue;

        double so_far_s = spent_s(data);
        if (isnan(stint->told_crashes) && campaign_is_fuzzing(stint->campaign))
            stint->told_crashes = own_figure(stint, "crashes");

        bool is_loading = so_far_s >= job->turn_s && so_far_s < job->longest_s &&
                          own_figure(stint, "own_inputs") < stint->loading_inputs;
        if (so_far_s >= job->turn_s && !is_loading && campaign_is_fuzzing(stint->campaign))
            return;

        double wait_s =
            isnan(stint->told_crashes) ? 0 : MAX((job->turn_s - so_far_s) / 2, CHECK_EVERY_S);
        next_check_s = steady_time_s() + wait_s;
    }
}

bool stint_is_running(const Stint *stint)
{
    return campaign_is_fuzzing(stint->campaign);
}

void stint_stop(Stint *stint, bool *is_interrupted)
{
    campaign_stop(stint->campaign);
    while (!campaign_has_ended(stint->campaign))
        step(stint, INFINITY, is_interrupted);

    /* What lies there now is in the campaign too. */
    g_autoptr(Fuzzer) fuzzer = harness_fuzzer(&stint->command);
    if (!fuzzer || campaign_error(stint->campaign))
        return;
    corpus_harvest(fuzzer, stint->folder, NULL);
    for (FindingClass class = 0; class < N_FINDING_CLASSES; class ++) {
        g_autoptr(GPtrArray) paths = fuzzer->kind->list_findings(fuzzer, class);
        for (guint i = 0; i < paths->len; i++)
            unlink(paths->pdata[i]);
    }
}

static char *complaint_of(const Stint *stint, const json_t *result)
{
    if (campaign_error(stint->campaign))
        return g_strdup(campaign_error(stint->campaign)->message);
    if (g_str_equal(json_text_at(result, "reason"), "stalled"))
        return g_strdup_printf("it ran no input for %d s", STALL_S);

    g_autofree char *words = last_words(json_text_at(result, "log"));
    return g_strdup_printf("the fuzzer ended with status %.0f: %s",
                           json_number_at(result, "fuzzer_status"), words);
}

Account stint_account(Stint *stint)
{
    json_t *status = campaign_glance(stint->campaign);
    const json_t *result = campaign_result(stint->campaign);
    double crashes = json_number_at(status, "crashes");
    Account account = {.status = status,
                       .fuzzer_cpu_s = json_number_at(status, "own_cpu_s") - stint->told_cpu_s,
                       .inputs = json_number_at(status, "own_inputs") - stint->told_inputs,
                       .crashes = fmax(crashes - stint->told_crashes, 0),
                       .has_ended =
                           result && (campaign_error(stint->campaign) ||
                                      !g_str_equal(json_text_at(result, "reason"), "interrupted"))};
    if (account.has_ended)
        account.complaint = complaint_of(stint, result);

    stint->told_cpu_s += account.fuzzer_cpu_s;
    stint->told_inputs += account.inputs;
    stint->told_crashes = crashes;
    return account;
}
