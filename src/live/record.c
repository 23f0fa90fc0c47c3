#include "live/record.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "campaign/discover.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

static char *record_path(const Record *record, const char *name)
{
    return g_build_filename(record->folder, name, NULL);
}

bool record_prepare_folder(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "%s: cannot be made: %s", folder, g_strerror(errno));
    g_autoptr(GPtrArray) others =
        folder_glob(folder, "{ft_cov_*," BLOCKS_FILE "," CRASHES_FILE "," COVERAGE_FILE "}");
    return !others->len || settings_exist(folder) ||
           fail(error, "%s: holds a campaign that vpfuzz did not record; choose another -o",
                folder);
}

static bool save_settings(const Record *record, json_t *added, GError **error)
{
    g_autoptr(json_t) settings =
        settings_exist(record->folder) ? settings_load(record->folder, error) : settings_new();
    if (!settings)
        return false;
    json_object_update(settings, added);
    g_autofree char *path = record_path(record, SETTINGS_FILE);
    g_autoptr(GString) text = json_to_text(settings, JSON_INDENT(2));
    return file_write(path, text, error);
}

static bool copy_predictions(const Record *record, GError **error)
{
    g_autofree char *path = record_path(record, PREDICTIONS_FILE);
    g_autoptr(GString) table = file_read(record->predictions->path, error);
    return table && file_write(path, table, error);
}

static void count_crash(Record *record, const char *id, char *bug)
{
    record->crashes++;
    g_hash_table_add(record->crash_ids, g_strdup(id));
    if (bug)
        g_hash_table_add(record->bugs, bug);
}

static bool count_report(Record *record, const char *id, const char *report, GError **error)
{
    g_autofree char *path = record_path(record, report);
    g_autoptr(Crash) crash = *report ? crash_read(path, error) : NULL;
    if (crash || !*report)
        count_crash(record, id,
                    crash ? crash_bug_key(crash, (BugRule){DEFAULT_BUG_FRAMES, false}) : NULL);
    return crash || !*report;
}

static bool load_crashes(Record *record, GError **error)
{
    g_autofree char *path = record_path(record, CRASHES_FILE);
    if (!file_drop_cut_line(path))
        return file_append(path, "time_s,report,input\n", error);
    g_autoptr(TableReader) table = table_open(path, "time_s", error);
    while (table && table_next(table, error))
        if (!count_report(record, table_text(table, table_column(table, "input")),
                          table_text(table, table_column(table, "report")), error))
            return false;
    return table && !table_failed(table);
}

static bool join_predictions(Record *record, GError **error)
{
    g_autofree char *path = record_path(record, BLOCKS_FILE);
    g_autoptr(Blocks) blocks = blocks_load(path, error);
    for (guint i = 0; blocks && i < blocks->functions->len; i++) {
        const CoveredFunction *function = &g_array_index(blocks->functions, CoveredFunction, i);
        census_add(record->functions, function->file, function->name, function->line, 0);
    }
    if (!blocks || !record->predictions || !blocks->functions->len)
        return blocks != NULL;
    g_clear_pointer(&record->flagging, flagging_free);
    if (!(record->flagging =
              flagging_new(blocks, record->predictions, record->trial->subject, NAN, error)))
        return false;
    return record->flagging->flagged ||
           fail(error, "%s: flags none of the target's functions; lower the cutoff of vppredict",
                record->predictions->path);
}

static bool save_blocks(const Record *record, GError **error)
{
    g_autoptr(GString) text = g_string_new("[");
    for (guint i = 0; i < record->functions->probes->len; i++) {
        const Probe *probe = record->functions->probes->pdata[i];
        g_autoptr(json_t) block = json_pack(
            "{si ss ss so s[i]}", "id", i, "function", probe->function, "file", probe->file,
            "program", json_from_text(record->trial->subject), "lines", probe->line);
        g_autofree char *line = json_dumps(block, 0);
        g_string_append_printf(text, "%s\n%s", i ? "," : "", line);
    }
    g_autofree char *path = record_path(record, BLOCKS_FILE);
    return file_write(path, g_string_append(text, "]\n"), error);
}

/* Through the reader that replay uses. */
static bool load_samples(Record *record, GPtrArray *warnings, GError **error)
{
    g_autofree char *coverage = record_path(record, COVERAGE_FILE);
    if (!file_drop_cut_line(coverage))
        return save_blocks(record, error);
    g_autoptr(GPtrArray) paths = strings_new();
    strings_add(paths, record->folder);
    CampaignOptions options = {record->predictions, NAN, .bug_rule = {DEFAULT_BUG_FRAMES, false},
                               .jobs = 1};
    g_autoptr(Campaigns) campaigns = campaigns_load(paths, &options, warnings, error);
    if (!campaigns)
        return false;
    const GArray *samples = ((Trial *)campaigns->trials->pdata[0])->samples;
    g_array_append_vals(record->trial->samples, samples->data, samples->len);
    return join_predictions(record, error);
}

Record *record_open(const char *folder, json_t *settings, const Predictions *predictions,
                    GPtrArray *warnings, GError **error)
{
    g_autoptr(Record) record = g_new(Record, 1);
    *record =
        (Record){g_strdup(folder),     NULL, census_new(), predictions, NULL, string_map_new(NULL),
                 string_map_new(NULL), 0};
    g_autoptr(Source) source =
        save_settings(record, settings, error) ? source_of_own_trial(folder, error) : NULL;
    if (!source)
        return NULL;
    record->trial = trial_new(source->subject, source->fuzzer, source->trial);
    record->trial->min_time_s = source->min_time_s;
    return load_crashes(record, error) && load_samples(record, warnings, error) &&
                   (!predictions || copy_predictions(record, error))
               ? g_steal_pointer(&record)
               : NULL;
}

void record_free(Record *record)
{
    if (!record)
        return;
    g_clear_pointer(&record->trial, trial_free);
    g_clear_pointer(&record->flagging, flagging_free);
    census_free(record->functions);
    g_hash_table_unref(record->crash_ids);
    g_hash_table_unref(record->bugs);
    g_free(record->folder);
    g_free(record);
}

double record_length_s(const Record *record)
{
    return record->trial->samples->len ? trial_end(record->trial)->time_s : 0;
}

bool record_learn_functions(Record *record, const Census *census, GError **error)
{
    guint known = record->functions->probes->len;
    for (guint i = 0; i < census->probes->len; i++) {
        const Probe *probe = census->probes->pdata[i];
        if (probe->block == 0)
            census_add(record->functions, probe->file, probe->function, probe->line, 0)->inputs =
                probe->inputs;
    }
    record->functions->inputs = census->inputs;
    return record->functions->probes->len == known ||
           (save_blocks(record, error) && join_predictions(record, error));
}

bool record_sample(Record *record, double time_s, const Census *census, GError **error)
{
    if (!record_learn_functions(record, census, error))
        return false;
    Tick tick = {
        time_s,
        {[MEASURE_CRASHES] = record->crashes, [MEASURE_VULNERABLE] = record->predictions ? 0 : NAN},
        g_hash_table_size(record->bugs)};
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line,
                    "{\"elapsed_time\": %.15g, \"inputs\": %" G_GUINT64_FORMAT ", \"coverage\": [",
                    time_s, census->inputs);
    for (guint i = 0; i < record->functions->probes->len; i++) {
        guint64 inputs = ((Probe *)record->functions->probes->pdata[i])->inputs;
        g_string_append_printf(line, "%s%" G_GUINT64_FORMAT, i ? "," : "", inputs);
        tick.values[MEASURE_COVERAGE] = tick.values[MEASURE_FUNCTIONS] += inputs > 0;
        tick.values[MEASURE_VULNERABLE] +=
            inputs > 0 && record->flagging && record->flagging->is_flagged[i];
    }
    for (size_t i = 0; record->trial->samples->len && i < N_MEASURES; i++)
        tick.values[i] = fmax(tick.values[i], trial_end(record->trial)->values[i]);
    g_array_append_val(record->trial->samples, tick);
    g_autofree char *path = record_path(record, COVERAGE_FILE);
    return file_append(path, g_string_append(line, "]}\n")->str, error);
}

bool record_crash(Record *record, double time_s, const char *id, const char *report, GError **error)
{
    if (g_hash_table_contains(record->crash_ids, id))
        return true;
    g_autofree char *path = record_path(record, CRASHES_FILE),
                    *row = g_strdup_printf("%.3f,%s,%s\n", time_s, report, id);
    return count_report(record, id, report, error) && file_append(path, row, error);
}
