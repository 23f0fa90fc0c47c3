#include "live/import.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/probes.h"
#include "cover/replayer.h"
#include "live/afl_output.h"
#include "triage/examine.h"
#include "triage/store.h"

#include <math.h>
#include <string.h>

#define MAX_SAMPLES 1000000

typedef struct {
    Ledger *ledger;
    ImportTally *tally;
    GPtrArray *fuzzers; /* the one */
    Examining examining;
    Replayer *replayer;
    Census *total;
    GHashTable *seen; /* ids of the queue's inputs */
} Importing;

/* A harness's driver runs the files that its arguments name. */
static bool has_driver(const char *program)
{
    g_autoptr(Census) census = census_new();
    bool has_harness = false, has_main = false;

    binary_read(program, census, NULL, NULL);
    for (guint i = 0; i < census->probes->len; i++) {
        has_harness |= g_str_equal(((Probe *)census->probes->pdata[i])->function, HARNESS_FUNCTION);
        has_main |= g_str_equal(((Probe *)census->probes->pdata[i])->function, "main");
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

static bool add_coverage(Importing *im, const SavedInput *saved, const GString *input,
                         GError **error)
{
    ReplayEnd end;
    if (!replayer_run(im->replayer, input, &end, error))
        return false;
    if (end == REPLAY_TIMED_OUT && !saved->is_finding)
        strings_add(im->tally->timed_out, saved->path);

    const Census *run = replayer_census(im->replayer);
    im->total->inputs++;
    for (guint i = 0; i < run->probes->len; i++) {
        const Probe *probe = run->probes->pdata[i];

        /* Both lists grow in the same order. */
        if (i == im->total->probes->len)
            census_add(im->total, probe->file, probe->function, probe->line, probe->block);
        ((Probe *)im->total->probes->pdata[i])->inputs += probe->inputs > 0;
    }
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
        !examine_finding(&im->examining, finding, im->fuzzers, error))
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

static bool add_samples(Importing *im, const AflOutput *output, double sample_s, Record *record,
                        GError **error)
{
    const SavedInput *next = (SavedInput *)output->inputs->data, *end = next + output->inputs->len;
    double length_s = output->length_s;

    for (size_t sample = 1; record_length_s(record) < length_s; sample++) {
        double time_s = MIN(sample * sample_s, length_s);
        for (; next < end && MIN(next->time_s, length_s) <= time_s; next++)
            if (!add_input(im, next, MIN(next->time_s, length_s), error))
                return false;

        if (!record_add_sample(record, time_s, im->total, im->ledger, error) ||
            !record_write_sample(record, time_s == length_s, error))
            return false;
    }
    return ledger_save(im->ledger, error);
}

bool import_afl(const ImportOptions *options, Record *record, Ledger *ledger, ImportTally *tally,
                GError **error)
{
    g_autoptr(AflOutput) output = afl_output_load(options->output, error);
    if (!output)
        return false;
    if (output->length_s / options->sample_s > MAX_SAMPLES)
        return fail(error, "%s: lasted %g s, which makes over %d samples; pass a longer --sample",
                    options->output, output->length_s, MAX_SAMPLES);
    tally->instances = output->instances->len;

    g_auto(GStrv) target = target_words(options->command);
    g_autoptr(GPtrArray) fuzzers = fuzzers_new();
    Fuzzer *fuzzer = afl_output_fuzzer(output, (const char **)target);
    g_ptr_array_add(fuzzers, fuzzer);
    g_autoptr(Replayer) replayer = replayer_new(fuzzer->kind->invocation(fuzzer, 0),
                                                options->scratch, options->limit_s, error);
    if (!replayer)
        return false;

    /* Saved inputs say nothing of the time that the fuzzer spent. */
    g_autoptr(Census) total = census_new();
    total->cpu_s = NAN;

    g_autoptr(Symbolizer) symbolizer = symbolizer_new();
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    Importing importing = {.ledger = ledger,
                           .tally = tally,
                           .fuzzers = fuzzers,
                           .examining = {.campaign = record->folder,
                                         .scratch = options->scratch,
                                         .limit_s = options->limit_s,
                                         .symbolizer = symbolizer},
                           .replayer = replayer,
                           .total = total,
                           .seen = seen};
    return add_samples(&importing, output, options->sample_s, record, error);
}
