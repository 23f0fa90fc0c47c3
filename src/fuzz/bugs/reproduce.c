#include "fuzz/bugs/reproduce.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/identity.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/journal.h"
#include "fuzz/exec/rerun.h"
#include "fuzz/exec/symbolize.h"
#include "fuzz/fuzzers/sanitizers.h"

/* An attempt to reproduce one artifact. */
typedef struct {
    const ReproduceOptions *options;
    Artifact *artifact;
    GString *input;       /* NULL when none is kept */
    char *fuzzer_report;  /* or NULL */
    char *rerun_report;   /* or NULL */
    bool has_rough_stack; /* in the fuzzer's report */
} Attempt;

static GString *read_saved_report(const char *campaign, const Artifact *artifact)
{
    if (!*artifact->report)
        return store_read_pending_report(campaign, artifact);

    g_autofree char *path = g_build_filename(campaign, artifact->report, NULL);
    return file_read(path, NULL);
}

/* Symbolized; NULL when the fuzzer gave none. */
static char *read_fuzzer_report(const ReproduceOptions *options, const Artifact *artifact,
                                const GPtrArray *fuzzers)
{
    g_autoptr(GString) text = read_saved_report(options->campaign, artifact);
    if (!text)
        return NULL;

    const Fuzzer *first = fuzzers->len ? fuzzers->pdata[0] : NULL;
    const char *folder = first ? first->folder : NULL;
    return symbolize_report(options->symbolizer, text->str, folder);
}

/* A rerun can fail for a reason of its own, as in the harness's set-up. So it must share the top
 * frame or the kind of error with the fuzzer's report, if that has a stack. */
static bool is_same_failure(const char *fuzzer_report, const char *rerun_report)
{
    g_autoptr(Crash) original = crash_of_text(fuzzer_report ? fuzzer_report : "");
    g_autoptr(Crash) rerun = crash_of_text(rerun_report);
    if (!original->has_stack)
        return true;

    g_autofree char *original_key = crash_bug_key(original, (BugRule){.frames = 1});
    g_autofree char *rerun_key = crash_bug_key(rerun, (BugRule){.frames = 1});
    return g_strcmp0(original_key, rerun_key) == 0 || g_strcmp0(original->kind, rerun->kind) == 0;
}

static Rerun run_input(const ReproduceOptions *options, const Invocation *invocation,
                       const GString *input)
{
    RerunOptions running = {.scratch = options->scratch,
                            .limit_s = options->limit_s,
                            .start_s = options->start_s,
                            .is_known_to_start = true};
    return rerun_inputs(invocation, &input, 1, &running);
}

/* A harness may abort for lack of a variable, and that crash is not the input's. A driver
 * would pass over an empty input. */
static bool can_start(const ReproduceOptions *options, const Invocation *invocation)
{
    g_autoptr(GString) harmless = g_string_new("\n");
    g_auto(Rerun) rerun = run_input(options, invocation, harmless);
    return rerun.end == RERUN_CLEAN;
}

static bool repeats_on(Attempt *attempt, Invocation *invocation)
{
    const ReproduceOptions *options = attempt->options;
    g_autofree char *command = invocation_shell_command(invocation);

    invocation_ask_for_reports(invocation);
    g_auto(Rerun) rerun = run_input(options, invocation, attempt->input);

    g_autofree char *report = NULL;
    bool repeats = false;
    if (rerun.end == RERUN_CRASHED || rerun.end == RERUN_OUT_OF_MEMORY) {
        report = symbolize_report(options->symbolizer, rerun.report, invocation->folder);
        repeats = is_same_failure(attempt->fuzzer_report, report);
    } else if (rerun.end == RERUN_TIMED_OUT) {
        repeats = attempt->artifact->class == ARTIFACT_TIMEOUT;
    }
    if (!repeats)
        return false;

    text_set(&attempt->artifact->command, command);
    attempt->rerun_report = g_steal_pointer(&report);
    return true;
}

/* Tries each target of each fuzzer, until one fails again. Without all of a fuzzer's variables,
 * a run that does not fail shows nothing, and the artifact stays pending. */
static Repeat rerun(Attempt *attempt, const GPtrArray *fuzzers)
{
    if (!attempt->input || !fuzzers->len)
        return REPEAT_UNTRIED;

    Repeat outcome = REPEAT_NO;
    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        bool lacks_values = fuzzer_lacks_values(fuzzer);
        if (lacks_values)
            outcome = REPEAT_PENDING;

        for (size_t target = 0;; target++) {
            g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, target);
            if (!invocation)
                break;
            if (lacks_values && !can_start(attempt->options, invocation))
                continue;
            if (repeats_on(attempt, invocation))
                return REPEAT_YES;
        }
    }
    return outcome;
}

/* The fuzzer's own report tells what really happened, if it has an exact stack. */
static const char *best_report(const Attempt *attempt)
{
    const char *fuzzer_report = attempt->fuzzer_report;
    g_autoptr(Crash) original = crash_of_text(fuzzer_report ? fuzzer_report : "");

    if ((original->has_stack && !attempt->has_rough_stack) || !attempt->rerun_report)
        return fuzzer_report;
    return attempt->rerun_report;
}

/* The pending report and the unclaimed input are dropped last, so that a rerun that is cut off can
 * read them again. */
static bool record_outcome(const Attempt *attempt, GError **error)
{
    const ReproduceOptions *options = attempt->options;
    Artifact *artifact = attempt->artifact;
    const char *report = best_report(attempt);
    bool needs_claim = !artifact->is_claimed && artifact->repeat == REPEAT_YES;
    bool needs_report = report && !*artifact->report;

    /* A pending entry that says nothing new would only bring the artifact back at once. */
    if (artifact->repeat == REPEAT_PENDING && !needs_report)
        return true;

    if (needs_claim && !store_claim(options->campaign, artifact, error))
        return false;
    if (needs_report && !store_report(options->campaign, artifact, report, error))
        return false;
    if (options->instance && !journal_append(options->instance, artifact, error))
        return false;

    if (needs_claim)
        store_drop_unclaimed(options->campaign, artifact);
    if (attempt->fuzzer_report)
        store_drop_pending_report(options->campaign, artifact);
    return true;
}

/* Symbolized; NULL when no fuzzer has kept one. */
static char *find_kept_report(const Attempt *attempt, const GPtrArray *fuzzers)
{
    for (guint i = 0; i < fuzzers->len && attempt->artifact->is_claimed; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        g_autofree char *log =
            fuzzer->kind->find_report ? fuzzer->kind->find_report(fuzzer, attempt->input) : NULL;
        g_autoptr(Crash) crash = crash_of_text(log ? log : "");
        if (crash->kind)
            return symbolize_report(attempt->options->symbolizer, log, fuzzer->folder);
    }
    return NULL;
}

static bool only_needs_names(const Attempt *attempt)
{
    const Artifact *artifact = attempt->artifact;
    if (!attempt->options->instance || !attempt->fuzzer_report || *artifact->report ||
        !artifact->is_claimed)
        return false;

    g_autoptr(Crash) crash = crash_of_text(attempt->fuzzer_report);

    /* A rough stack will do if an exact one has been the same. */
    return crash->has_stack &&
           (!attempt->has_rough_stack ||
            store_has_stack(attempt->options->campaign, artifact, attempt->fuzzer_report));
}

bool reproduce_artifact(const ReproduceOptions *options, Artifact *artifact,
                        const GPtrArray *fuzzers, GError **error)
{
    g_autofree char *name = store_input_name(artifact);
    g_autofree char *path = g_build_filename(options->campaign, name, NULL);
    g_autoptr(GString) input = file_read(path, NULL);
    g_autofree char *fuzzer_report = read_fuzzer_report(options, artifact, fuzzers);
    Attempt attempt = {
        .options = options, .artifact = artifact, .input = input, .fuzzer_report = fuzzer_report};

    for (guint i = 0; i < fuzzers->len; i++)
        if (sanitizers_unwind_fast(((Fuzzer *)fuzzers->pdata[i])->environment))
            attempt.has_rough_stack = true;

    /* Once its report is stored it comes back, unless another input has repeated that report. */
    if (!only_needs_names(&attempt))
        artifact->repeat = rerun(&attempt, fuzzers);
    if (artifact->repeat == REPEAT_NO && !fuzzer_report)
        attempt.rerun_report = find_kept_report(&attempt, fuzzers);

    bool is_recorded = record_outcome(&attempt, error);

    g_free(attempt.rerun_report);
    return is_recorded;
}
