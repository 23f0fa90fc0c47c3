#include "fuzz/campaign/record.h"

#include "base/files.h"
#include "base/text.h"
#include "stopping/timeline/discover.h"
#include "stopping/timeline/fuzztastic.h"

/* Up to these, every sample is written whole. Beyond them, only what has changed is. */
#define MAX_FUNCTIONS_WHOLE 1000
#define MAX_BYTES_WHOLE ((gint64)16 << 20)

static char *record_path(const Record *record, const char *name)
{
    return g_build_filename(record->folder, name, NULL);
}

static bool join_predictions(Record *record, const Blocks *blocks, GError **error)
{
    if (!record->options.predictions || !blocks->functions->len)
        return true;

    g_clear_pointer(&record->flagging, flagging_free);
    record->flagging = flagging_new(blocks, record->options.predictions, record->trial->subject,
                                    record->options.cutoff, error);
    if (!record->flagging)
        return false;

    if (!record->flagging->flagged)
        return fail(error,
                    "%s: flags none of the target's functions; lower the cutoff of vppredict",
                    record->options.predictions->path);
    return true;
}

static char *bug_key(const Record *record, const Ledger *ledger, const Artifact *artifact)
{
    const Crash *crash = ledger_crash(ledger, artifact);
    if (!crash)
        return NULL;
    return crash_bug_key(crash, record->options.bug_rule);
}

static void add_crashes(const Record *record, const Ledger *ledger)
{
    Trial *trial = record->trial;
    trial_record_crashes(trial);

    for (guint i = 0; i < ledger->artifacts->len; i++) {
        const Artifact *artifact = ledger->artifacts->pdata[i];
        if (artifact->class != ARTIFACT_CRASH || !artifact->is_claimed)
            continue;

        RecordedCrash crash = {.time_s = artifact->time_s,
                               .report_s = artifact->report_s,
                               .bug = bug_key(record, ledger, artifact)};
        trial_add_crash(trial, crash);
    }
}

static void count_crashes(const Record *record, Tick *tick, const Ledger *ledger)
{
    tick->values[MEASURE_CRASHES] = ledger_count(ledger, ARTIFACT_CRASH, tick->time_s);
    tick->bugs = ledger_count_bugs(ledger, record->options.bug_rule, tick->time_s);
}

/* It uses the same reader as a replay, so that both see the same timeline. */
static bool load_timeline(Record *record, const GPtrArray *files, const Blocks *blocks,
                          const Ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) cut_lines = strings_new();
    GArray *samples = record->trial->samples;

    add_crashes(record, ledger);
    if (!fuzztastic_load(record->trial, files, blocks,
                         record->flagging ? record->flagging->is_flagged : NULL, cut_lines, error))
        return false;

    /* The reader counts later crashes at the last sample, which will not stay the last. */
    if (samples->len)
        count_crashes(record, &g_array_index(samples, Tick, samples->len - 1), ledger);
    return true;
}

static bool load_counts(Record *record, const GPtrArray *files, GError **error)
{
    CoverageMap *functions = record->functions;
    const Sample *last = record->written;
    if (!sample_files_read(files, functions->probes->len, record->written, NULL, NULL, error))
        return false;

    for (guint i = 0; i < functions->probes->len; i++) {
        Probe *function = functions->probes->pdata[i];
        function->inputs = g_array_index(last->counts, guint64, i);
    }

    functions->inputs = (guint64)fmax(last->inputs, 0);
    functions->edges = fmax(last->edges, 0);
    /* Samples without CPU time, as an import's are, count as one core's. */
    functions->cpu_s = isnan(last->cpu_s) ? last->time_s : last->cpu_s;
    return true;
}

static bool load_samples(Record *record, const Source *source, const Ledger *ledger, GError **error)
{
    if (!g_file_test(source->blocks_path, G_FILE_TEST_EXISTS))
        return true;

    g_autoptr(Blocks) blocks = blocks_load(source->blocks_path, error);
    if (!blocks)
        return false;

    blocks->can_grow = true;
    for (guint i = 0; i < blocks->functions->len; i++) {
        const CoveredFunction *function = &g_array_index(blocks->functions, CoveredFunction, i);
        coverage_map_add(record->functions, function->file, function->name, function->line, 0);
    }

    if (!join_predictions(record, blocks, error))
        return false;
    if (!source->files->len)
        return true;

    if (!load_timeline(record, source->files, blocks, ledger, error))
        return false;
    return load_counts(record, source->files, error);
}

Record *record_load(const char *folder, RecordOptions options, const Ledger *ledger, GError **error)
{
    g_autoptr(Source) source = source_of_own_trial(folder, error);
    if (!source)
        return NULL;

    if (options.subject)
        text_set(&source->subject, options.subject);

    g_autoptr(Record) record = g_new(Record, 1);
    *record = (Record){.folder = g_strdup(folder),
                       .options = options,
                       .settings = settings_load(folder, error),
                       .trial = source_new_trial(source),
                       .functions = coverage_map_new(),
                       .written = sample_new()};

    if (!record->settings || !load_samples(record, source, ledger, error))
        return NULL;
    return g_steal_pointer(&record);
}

Record *record_load_plain(const char *folder, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_load(folder, error);
    if (!ledger)
        return NULL;
    return record_load(folder, PLAIN_RECORD, ledger, error);
}

void record_free(Record *record)
{
    if (!record)
        return;

    settings_free(record->settings);
    trial_free(record->trial);
    g_clear_pointer(&record->flagging, flagging_free);
    coverage_map_free(record->functions);
    sample_free(record->written);
    g_free(record->folder);
    g_free(record);
}

static bool set_predictions_aside(const Record *record, const GString *table, GError **error)
{
    for (size_t number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("predictions.%zu.csv", number);
        if (!file_exists_below(record->folder, name))
            return file_write_below(record->folder, name, table, error);
    }
}

/* Other predictions that the folder holds are kept under a number. */
static bool copy_predictions(const Record *record, GError **error)
{
    g_autofree char *path = record_path(record, PREDICTIONS_FILE);
    g_autoptr(GString) table = file_read(record->options.predictions->path, error);
    g_autoptr(GString) earlier = file_read(path, NULL);
    if (!table)
        return false;

    if (earlier) {
        if (g_string_equal(earlier, table))
            return true;
        if (!set_predictions_aside(record, earlier, error))
            return false;
    }
    return file_write(path, table, error);
}

static bool save_blocks(const Record *record, GError **error)
{
    g_autoptr(GString) text = blocks_text(record->functions, record->trial->subject);
    return file_write_below(record->folder, BLOCKS_FILE, text, error);
}

bool record_begin(Record *record, GError **error)
{
    record->trial->min_time_s = fmax(record->settings->min_time_s, 0);
    record->trial->min_inputs = fmax(record->settings->min_inputs, 0);

    if (!settings_save(record->settings, record->folder, error))
        return false;
    if (record->options.predictions && !copy_predictions(record, error))
        return false;

    g_autofree char *coverage = record_path(record, COVERAGE_FILE);
    sample_file_mend_end(coverage);

    if (file_exists_below(record->folder, BLOCKS_FILE))
        return true;
    return save_blocks(record, error);
}

double record_length_s(const Record *record)
{
    return record->trial->samples->len ? trial_end(record->trial)->time_s : 0;
}

bool record_learn_functions(Record *record, const CoverageMap *coverage_map, GError **error)
{
    guint known = record->functions->probes->len;
    for (guint i = 0; i < coverage_map->probes->len; i++) {
        const Probe *probe = coverage_map->probes->pdata[i];
        if (probe->block == 0)
            coverage_map_add(record->functions, probe->file, probe->function, probe->line, 0);
    }
    if (record->functions->probes->len == known)
        return true;

    if (!save_blocks(record, error))
        return false;
    if (!record->options.predictions)
        return true;

    g_autofree char *path = record_path(record, BLOCKS_FILE);
    g_autoptr(Blocks) blocks = blocks_load(path, error);
    if (!blocks)
        return false;
    return join_predictions(record, blocks, error);
}

/* Neither the edges nor a function's count ever falls. */
static void update_counts(CoverageMap *functions, const CoverageMap *coverage_map)
{
    functions->inputs = coverage_map->inputs;
    functions->cpu_s = coverage_map->cpu_s;
    functions->edges = MAX(functions->edges, coverage_map->edges);

    for (guint i = 0; i < functions->probes->len; i++) {
        Probe *function = functions->probes->pdata[i];
        const Probe *counted =
            coverage_map_find(coverage_map, function->file, function->function, 0);
        if (counted)
            function->inputs = MAX(function->inputs, counted->inputs);
    }
}

static void count_coverage(Record *record, Tick *tick)
{
    size_t covered = 0;
    size_t flagged_covered = 0;
    for (guint i = 0; i < record->functions->probes->len; i++) {
        const Probe *function = record->functions->probes->pdata[i];
        if (!function->inputs)
            continue;

        covered++;
        if (record->flagging && record->flagging->is_flagged[i])
            flagged_covered++;
    }

    if (record->functions->probes->len)
        tick->values[MEASURE_FUNCTIONS] = (double)covered;
    if (record->flagging)
        tick->values[MEASURE_VULNERABLE] = (double)flagged_covered;

    bool has_edges = record->settings->counts_edges && record->functions->edges > 0;
    if (has_edges) {
        record->trial->unit = UNIT_EDGES;
        tick->values[MEASURE_COVERAGE] = record->functions->edges;
    } else {
        record->trial->unit = UNIT_FUNCTIONS;
        tick->values[MEASURE_COVERAGE] = tick->values[MEASURE_FUNCTIONS];
    }
}

bool record_add_sample(Record *record, double time_s, const CoverageMap *coverage_map,
                       const Ledger *ledger, GError **error)
{
    if (!record_learn_functions(record, coverage_map, error))
        return false;
    update_counts(record->functions, coverage_map);

    Tick tick = tick_at(time_s);
    tick.inputs = (double)coverage_map->inputs;
    tick.cpu_s = round(coverage_map->cpu_s * 100) / 100;
    count_coverage(record, &tick);
    count_crashes(record, &tick, ledger);

    g_array_append_val(record->trial->samples, tick);
    return true;
}

static Sample *last_sample(const Record *record)
{
    const Tick *tick = trial_end(record->trial);
    Sample *sample = sample_new();
    sample->time_s = tick->time_s;
    sample->inputs = tick->inputs;
    sample->cpu_s = tick->cpu_s;
    sample->edges = record->functions->edges;

    for (guint i = 0; i < record->functions->probes->len; i++) {
        const Probe *function = record->functions->probes->pdata[i];
        g_array_append_val(sample->counts, function->inputs);
    }
    return sample;
}

bool record_write_sample(Record *record, bool is_last, GError **error)
{
    g_autofree char *path = record_path(record, COVERAGE_FILE);
    g_autoptr(Sample) sample = last_sample(record);
    g_autoptr(GString) line = g_string_new(NULL);
    gint64 size = file_size(path);
    bool is_small = sample->counts->len <= MAX_FUNCTIONS_WHOLE && size < MAX_BYTES_WHOLE;

    if (is_last || is_small || size == 0) {
        sample_put_whole(line, sample);
        sample_free(record->written);
        record->written = g_steal_pointer(&sample);
    } else {
        sample_put_changes(line, sample, record->written);
    }
    return file_append(path, line->str, error);
}
