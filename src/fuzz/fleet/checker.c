#include "fuzz/fleet/checker.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/journal.h"
#include "fuzz/exec/symbolize.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fuzzers/sanitizers.h"
#include "stopping/timeline/settings.h"

Checker *checker_new(const Fleet *fleet, const Target *target, size_t seat, GError **error)
{
    g_autoptr(Checker) checker = g_new(Checker, 1);
    *checker = (Checker){.fleet = fleet,
                         .target = target,
                         .folder = fleet_target_folder(fleet, target->name),
                         .symbolizer = symbolizer_new()};
    checker->instance = g_strdup_printf("%s/" INSTANCES_FOLDER "/check%zu", checker->folder, seat);

    checker->launch = target_launch_new(target, checker->folder, (LaunchStyle){0}, error);
    if (!checker->launch)
        return NULL;

    const Fuzzer *fuzzer = checker->launch->fuzzer;
    checker->invocation = fuzzer->kind->invocation(fuzzer, 0);
    invocation_take_whole_inputs(checker->invocation);
    checker->portable_command = invocation_portable_command(checker->invocation);
    checker->command = invocation_shell_command(checker->invocation);
    invocation_ask_for_reports(checker->invocation);

    /* Stored inputs are cut as the fuzzer would cut them, but a bug's input never is. */
    checker->max_len = target_max_len(target);

    checker->inputs = g_build_filename(checker->launch->scratch->path, "inputs", NULL);
    g_mkdir_with_parents(checker->inputs, 0700);
    return g_steal_pointer(&checker);
}

void checker_free(Checker *checker)
{
    if (!checker)
        return;

    symbolizer_free(checker->symbolizer);
    g_free(checker->inputs);
    g_free(checker->command);
    g_free(checker->portable_command);
    invocation_free(checker->invocation);
    target_launch_free(checker->launch);
    g_free(checker->instance);
    g_free(checker->folder);
    g_free(checker);
}

ArtifactClass checker_class_of(const Rerun *rerun)
{
    switch (rerun->end) {
    case RERUN_CRASHED:
        return ARTIFACT_CRASH;
    case RERUN_TIMED_OUT:
        return ARTIFACT_TIMEOUT;
    case RERUN_OUT_OF_MEMORY:
        return ARTIFACT_OOM;
    default:
        return N_ARTIFACT_CLASSES;
    }
}

RerunOptions checker_options(const Checker *checker)
{
    return (RerunOptions){.scratch = checker->inputs,
                          .limit_s = checker->target->timeout_s,
                          .start_s = RERUN_USUAL_START_S,
                          .is_known_to_start = true,
                          .ends_at_interrupt = true};
}

Rerun checker_run_with(Checker *checker, const GString *const *inputs, size_t count,
                       const RerunOptions *options)
{
    Rerun rerun = rerun_inputs(checker->invocation, inputs, count, options);

    if (rerun.report && checker_class_of(&rerun) != N_ARTIFACT_CLASSES) {
        g_autofree char *raw = rerun.report;
        rerun.report = symbolize_report(checker->symbolizer, raw, checker->invocation->folder);
    }
    return rerun;
}

Rerun checker_run(Checker *checker, const GString *const *inputs, size_t count)
{
    RerunOptions options = checker_options(checker);
    return checker_run_with(checker, inputs, count, &options);
}

bool checker_is_clean_with(Checker *checker, const GString *input, const char *options)
{
    Invocation earlier = *checker->invocation;
    earlier.environment = sanitizers_restore_options(g_strdupv(earlier.environment), options);
    invocation_ask_for_reports(&earlier);

    RerunOptions usual = checker_options(checker);
    g_auto(Rerun) rerun = rerun_inputs(&earlier, &input, 1, &usual);
    g_strfreev(earlier.environment);
    return rerun.end == RERUN_CLEAN;
}

bool checker_save(Checker *checker, const GString *input, const Rerun *rerun, Repeat repeat,
                  GError **error)
{
    ArtifactClass class = checker_class_of(rerun);
    if (class == N_ARTIFACT_CLASSES)
        return true;

    g_autofree char *id = text_digest(input->str, input->len);
    g_autoptr(Artifact) artifact = artifact_new(class, id);
    artifact->repeat = repeat;
    text_set(&artifact->command, checker->command);

    if (!store_input(checker->folder, artifact, input, error))
        return false;
    if (rerun->report && !store_report(checker->folder, artifact, rerun->report, error))
        return false;
    return journal_append(checker->instance, artifact, error);
}

/* NULL when there is none. */
static GString *read_largest_input(const char *folder)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, CORPUS_FOLDER "/*");
    const char *largest = NULL;

    for (guint i = 0; i < paths->len; i++)
        if (!largest || file_size(paths->pdata[i]) > file_size(largest))
            largest = paths->pdata[i];
    return largest ? file_read(largest, NULL) : NULL;
}

/* `seconds` may be NULL. */
static Rerun run_unproven(Checker *checker, const GString *input, double *seconds)
{
    RerunOptions options = checker_options(checker);
    options.is_known_to_start = false;
    options.seconds = seconds;
    return checker_run_with(checker, &input, 1, &options);
}

/* A program with its own main may refuse a short input unread. */
static bool starts_on_stored_input(Checker *checker)
{
    if (checker->invocation->driver != DRIVER_NONE)
        return false;

    g_autoptr(GString) input = read_largest_input(checker->folder);
    if (!input)
        return false;

    g_auto(Rerun) rerun = run_unproven(checker, input, NULL);
    return rerun.has_started;
}

bool checker_try_start(Checker *checker, bool *crashes_at_once, double *first_input_s,
                       GError **error)
{
    bool is_empty = checker->target->kind->starts_with_empty_input;
    g_autoptr(GString) input = g_string_new(is_empty ? "" : "\n");
    g_auto(Rerun) rerun = run_unproven(checker, input, first_input_s);

    if (rerun.end != RERUN_CLEAN)
        *first_input_s = 0;
    if (rerun.end == RERUN_CRASHED) {
        if (!checker_save(checker, input, &rerun, REPEAT_YES, error))
            return false;

        /* A leak may show only at exit, and then does not stop a fuzzer. */
        g_autoptr(Crash) crash = crash_of_text(rerun.report);
        *crashes_at_once = is_empty && !g_str_equal(crash->sanitizer, "leak");
    }

    if (rerun.has_started || starts_on_stored_input(checker))
        return true;
    if (rerun.end == RERUN_CRASHED)
        return fail(error, "it cannot start: it crashes before it reads an input");
    if (rerun.end == RERUN_NOT_STARTED)
        return fail(error, "it cannot start: %s", rerun.report);
    return fail(error, "it cannot start: it runs out of time or memory before it reads an input");
}
