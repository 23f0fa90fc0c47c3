#include "live/import.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/probes.h"
#include "cover/survey.h"
#include "live/afl_output.h"
#include "live/corpus_folder.h"
#include "triage/reproduce.h"
#include "triage/store.h"

#include <math.h>
#include <string.h>

#define MAX_SAMPLES 1000000

typedef struct {
    Ledger *ledger;
    ImportTally *tally;
    GPtrArray *fuzzers; /* the one */
    ReproduceOptions examining;
    Replayer *replayer; /* for a target with probes */
    Survey *survey;     /* for any other, until it fails */
    GError *survey_failure;
    CoverageMap *total;
    GHashTable *seen; /* ids of the queue's inputs */
} Importing;

/* A harness's driver runs the files that its arguments name. */
static bool has_driver(const char *program)
{
    g_autoptr(CoverageMap) coverage_map = coverage_map_new();
    bool has_harness = false, has_main = false;

    binary_read(program, coverage_map, NULL, NULL);
    for (guint i = 0; i < coverage_map->probes->len; i++) {
        has_harness |=
            g_str_equal(((Probe *)coverage_map->probes->pdata[i])->function, HARNESS_FUNCTION);
        has_main |= g_str_equal(((Probe *)coverage_map->probes->pdata[i])->function, "main");
    }
    return has_harness && !has_main;
}

static GStrv target_words(const char *const *command)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *joined = g_strjoinv(" ", (char **)command);
    g_autofree char *program = g_find_program_in_path(command[0]);

    g_strv_builder_add(words, command[0]);
    if (program && !strstr(joined, INPUT_MARK) && has_driver(program))
        g_strv_builder_add(words, INPUT_MARK);
    g_strv_builder_addv(words, (const char **)command + 1);
    return g_strv_builder_end(words);
}

/* A libFuzzer program needs no @@. Any other is run as AFL++ would. */
static Fuzzer *fuzzer_of_target(const History *history, const char *const *command)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *word = command; *word; word++)
        if (!g_str_equal(*word, INPUT_MARK))
            g_strv_builder_add(builder, *word);

    g_auto(GStrv) unmarked = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *folder = path_resolve(".", NULL);
    Fuzzer *own = fuzzer_new((const char **)unmarked, folder, environment);
    if (own)
        return own;

    g_auto(GStrv) target = target_words(command);
    return afl_output_fuzzer(history, (const char **)target);
}

static bool run_with_probes(Importing *im, const GString *input, ReplayEnd *end, GError **error)
{
    if (!replayer_run(im->replayer, input, end, error))
        return false;

    const CoverageMap *run = replayer_coverage(im->replayer);
    for (guint i = 0; i < run->probes->len; i++) {
        const Probe *probe = run->probes->pdata[i];

        /* Both lists grow in the same order. */
        if (i == im->total->probes->len)
            coverage_map_add(im->total, probe->file, probe->function, probe->line, probe->block);
        ((Probe *)im->total->probes->pdata[i])->inputs += probe->inputs > 0;
    }
    return true;
}

static bool add_coverage(Importing *im, const SavedInput *saved, const GString *input,
                         GError **error)
{
    ReplayEnd end = REPLAY_ENDED;
    if (im->replayer && !run_with_probes(im, input, &end, error))
        return false;
    if (im->survey && !survey_run(im->survey, input, saved->is_finding, &end, &im->survey_failure))
        g_clear_pointer(&im->survey, survey_free);

    im->total->inputs++;
    if (end == REPLAY_TIMED_OUT && !saved->is_finding)
        strings_add(im->tally->timed_out, saved->path);
    return true;
}

static bool add_finding(Importing *im, const SavedInput *saved, Finding *finding,
                        const GString *input, GError **error)
{
    if (!store_input(im->ledger->campaign, finding, input, error))
        return false;
    if (finding->class != FINDING_CRASH) {
        finding->repeat = REPEAT_UNTRIED;
        return true;
    }

    if (!add_coverage(im, saved, input, error) ||
        !reproduce_finding(&im->examining, finding, im->fuzzers, error))
        return false;
    im->tally->crashes++;
    if (finding->repeat != REPEAT_YES)
        strings_add(im->tally->not_reproduced, saved->path);
    return true;
}

static bool add_input(Importing *im, const SavedInput *saved, double time_s, GError **error)
{
    g_autoptr(GString) input = file_read(saved->path, error);
    if (!input)
        return false;
    g_autofree char *id = text_digest(input->str, input->len);

    if (!saved->is_finding) {
        if (!g_hash_table_add(im->seen, g_strdup(id)))
            return true;
        im->tally->inputs++;
        return add_coverage(im, saved, input, error);
    }

    if (ledger_find(im->ledger, saved->class, id))
        return true;
    g_autoptr(Finding) finding = finding_new(saved->class, id);
    if (!add_finding(im, saved, finding, input, error))
        return false;
    ledger_note(im->ledger, finding, round(time_s * 1e3) / 1e3);
    return true;
}

static bool add_samples(Importing *im, const History *output, double sample_s, Record *record,
                        GError **error)
{
    const SavedInput *next = (SavedInput *)output->inputs->data, *end = next + output->inputs->len;
    const EdgeCount *count = (EdgeCount *)output->edges->data, *last = count + output->edges->len;
    double length_s = output->length_s;

    for (size_t sample = 1; record_length_s(record) < length_s; sample++) {
        double time_s = MIN(sample * sample_s, length_s);
        for (; next < end && MIN(next->time_s, length_s) <= time_s; next++)
            if (!add_input(im, next, MIN(next->time_s, length_s), error))
                return false;

        for (; count < last && MIN(count->time_s, length_s) <= time_s; count++)
            im->total->edges = fmax(im->total->edges, count->edges);

        if (!record_add_sample(record, time_s, im->total, im->ledger, error) ||
            !record_write_sample(record, time_s == length_s, error))
            return false;
    }
    return ledger_save(im->ledger, error);
}

static bool start_target(Importing *im, const Fuzzer *fuzzer, const ImportOptions *options,
                         GError **error)
{
    if (!g_file_test(fuzzer->target, G_FILE_TEST_IS_EXECUTABLE))
        return fail(error, "%s: no such program", options->command[0]);

    Invocation *invocation = fuzzer->kind->invocation(fuzzer, 0);
    if (binary_has_runtime(fuzzer->target))
        im->replayer = replayer_new(invocation, options->scratch, options->limit_s, error);
    else
        im->survey = survey_new(invocation, options->scratch, options->limit_s, im->total);
    return im->replayer || im->survey;
}

static bool check_coverage(const Importing *im, GError **error)
{
    if (!im->survey_failure)
        return true;
    if (!im->total->edges)
        return fail(error, "neither functions nor edges can be measured. %s",
                    im->survey_failure->message);

    warning_add(im->tally->warnings, "functions cannot be measured, so there are only edges. %s",
                im->survey_failure->message);
    return true;
}

static History *load_history(const ImportOptions *options, GPtrArray *warnings, GError **error)
{
    g_autoptr(History) history = afl_output_recognise(options->output)
                                     ? afl_output_load(options->output, warnings)
                                     : corpus_folder_load(options->output, warnings, error);
    if (!history)
        return NULL;
    if (!history->inputs->len)
        return fail_null(error, "%s: its queue holds no inputs", options->output);
    if (history->length_s / options->sample_s > MAX_SAMPLES)
        return fail_null(error,
                         "%s: lasted %g s, which makes over %d samples; pass a longer --sample",
                         options->output, history->length_s, MAX_SAMPLES);
    return g_steal_pointer(&history);
}

bool import_folder(const ImportOptions *options, Record *record, Ledger *ledger, ImportTally *tally,
                   GError **error)
{
    g_autoptr(History) history = load_history(options, tally->warnings, error);
    if (!history)
        return false;
    tally->instances = history->instances->len;

    g_autoptr(GPtrArray) fuzzers = fuzzers_new();
    Fuzzer *fuzzer = fuzzer_of_target(history, options->command);
    g_ptr_array_add(fuzzers, fuzzer);
    if (!history->edges->len)
        corpus_folder_count_edges(history, fuzzer, options->scratch, options->limit_s);

    /* Saved inputs say nothing of the time that the fuzzer spent. */
    g_autoptr(CoverageMap) total = coverage_map_new();
    total->cpu_s = NAN;

    g_autoptr(Symbolizer) symbolizer = symbolizer_new();
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    Importing im = {.ledger = ledger,
                    .tally = tally,
                    .fuzzers = fuzzers,
                    .examining = {.campaign = record->folder,
                                  .scratch = options->scratch,
                                  .limit_s = options->limit_s,
                                  .symbolizer = symbolizer},
                    .total = total,
                    .seen = seen};
    bool is_done = start_target(&im, fuzzer, options, error) &&
                   add_samples(&im, history, options->sample_s, record, error) &&
                   check_coverage(&im, error);

    replayer_free(im.replayer);
    survey_free(im.survey);
    g_clear_error(&im.survey_failure);
    return is_done;
}
