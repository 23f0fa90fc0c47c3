#include "fuzz/campaign/status.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/triage.h"
#include "fuzz/bugs/verdict.h"
#include "fuzz/campaign/team.h"
#include "stats/summary.h"
#include "stopping/forecast/forecast_file.h"

#include <math.h>

#define UNREACHED_LISTED 10
#define MAX_SAMPLES_AHEAD 100000
#define SIGNIFICANT_DIGITS 12

/* What the record says of a function in the predictions. */
typedef struct {
    bool is_linked, is_reached;
} Reach;

/* Lets a copy of the criterion run on as if nothing new were found. The samples that it adds to the
 * record for that are removed again. NaN when it does not stop. */
static double seconds_left(const Record *record, Stopper stopper, double sample_s)
{
    Trial *trial = record->trial;
    guint length = trial->samples->len;

    Tick tick = {0};
    double inputs_per_sample = NAN;
    double cpu_per_sample_s = sample_s;
    if (length) {
        tick = *trial_end(trial);
        inputs_per_sample = tick.inputs / tick.time_s * sample_s;
        cpu_per_sample_s = tick.cpu_s / tick.time_s * sample_s;
    }

    while (!stopper_advance(&stopper, trial) && trial->samples->len < length + MAX_SAMPLES_AHEAD) {
        tick.time_s += sample_s;
        tick.inputs += inputs_per_sample;
        tick.cpu_s += cpu_per_sample_s;
        g_array_append_val(trial->samples, tick);
    }
    g_array_set_size(trial->samples, length);

    if (!stopper.stopped)
        return NAN;
    return round((tick.time_s - record_length_s(record)) * 1000) / 1000;
}

/* One for each row of the predictions. */
static Reach *reach_of_rows(const Record *record, const SubjectPredictions *predictions)
{
    Reach *reach = g_new0(Reach, predictions->rows->len);

    for (guint i = 0; i < record->functions->probes->len; i++) {
        const Probe *probe = record->functions->probes->pdata[i];
        gssize row =
            function_index_find(predictions->index, probe->file, probe->function, probe->line);
        if (row < 0)
            continue;

        reach[row].is_linked = true;
        if (probe->inputs > 0)
            reach[row].is_reached = true;
    }
    return reach;
}

static guint32 *rows_by_risk(const SubjectPredictions *predictions)
{
    guint count = predictions->rows->len;
    g_autofree double *risks = g_new(double, count);

    for (guint row = 0; row < count; row++)
        risks[row] = fmax(g_array_index(predictions->rows, Prediction, row).probability, 0);
    return doubles_ranking(risks, count);
}

/* The riskiest flagged functions that no input has reached. One that is in the binary needs a seed;
 * one that is not needs a harness. */
static json_t *list_unreached(const Record *record)
{
    json_t *list = json_array();
    if (!record->flagging)
        return list;

    const SubjectPredictions *own =
        predictions_for(record->options.predictions, record->trial->subject);
    g_autofree Reach *reach = reach_of_rows(record, own);
    g_autofree guint32 *order = rows_by_risk(own);

    for (guint i = 0; i < own->rows->len && json_array_size(list) < UNREACHED_LISTED; i++) {
        guint32 row = order[i];
        const Prediction *prediction = &g_array_index(own->rows, Prediction, row);
        if (!prediction->flagged || reach[row].is_reached)
            continue;

        json_t *name = json_from_text(function_index_name(own->index, row));
        json_t *file = json_from_text(function_index_file(own->index, row));
        json_t *probability = json_from_number(prediction->probability);
        json_array_append_new(list, json_pack("{so so so sb}", "function", name, "file", file,
                                              "prob_vuln", probability, "in_binary",
                                              reach[row].is_linked));
    }
    return list;
}

json_t *status_new(const Record *record, const Stopper *stopper, double sample_s)
{
    const Flagging *flagging = record->flagging;
    Tick now = record->trial->samples->len ? *trial_end(record->trial) : (Tick){0};

    const struct {
        const char *key;
        double value;
    } figures[] = {{"elapsed_s", now.time_s},
                   {"inputs", record->functions->inputs},
                   {"functions", record->functions->probes->len},
                   {"functions_covered", fmax(now.values[MEASURE_FUNCTIONS], 0)},
                   {"flagged", flagging ? (double)flagging->flagged : NAN},
                   {"flagged_covered", flagging ? fmax(now.values[MEASURE_VULNERABLE], 0) : NAN},
                   {"flagged_in_table", flagging ? (double)flagging->flagged_in_table : NAN},
                   {"functions_in_table", flagging ? (double)flagging->matched : NAN},
                   {"window_left_s", stopper ? seconds_left(record, *stopper, sample_s) : NAN},
                   {"cpu_s", record->functions->cpu_s},
                   {"edges", record->functions->edges > 0 ? record->functions->edges : NAN}};

    json_t *status = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        json_object_set_new(status, figures[i].key, json_from_number(figures[i].value));
    json_object_set_new(status, "unreached", list_unreached(record));
    return status;
}

void status_add_forecast(json_t *status, const Record *record, const Forecaster *forecaster)
{
    json_object_set_new(status, "forecast", forecast_to_status(forecaster, record->trial));
}

/* Campaigns of format version 1 have none. */
static void add_missing_forecast(json_t *status, const char *folder)
{
    if (json_at(status, "forecast"))
        return;

    g_autoptr(Record) record = record_load_plain(folder, NULL);
    if (!record)
        return;

    Forecaster forecaster;
    if (forecaster_load(NULL, &forecaster, NULL))
        status_add_forecast(status, record, &forecaster);
}

bool status_write(const json_t *status, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GString) text =
        json_to_text(status, JSON_INDENT(2) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    return file_write(path, text, error);
}

bool status_finish(json_t *status, const Record *record, const char *reason, GError **error)
{
    json_object_set_new(status, "reason", json_string(reason));
    json_object_set_new(status, "stop_s", json_from_number(record_length_s(record)));

    if (!status_write(status, record->folder, STATUS_FILE, error))
        return false;
    return status_write(status, record->folder, RESULT_FILE, error);
}

/* The folder may have moved, be of version 1, or have artifacts that came after its status. */
static void update_verdict(json_t *status, const char *folder, GPtrArray *warnings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Triage) triage = triage_open(folder, NULL, &error);
    if (!triage) {
        warning_add(warnings, "%s; the findings are shown as they were last recorded",
                    error->message);
        return;
    }
    if (!file_exists_below(folder, CRASHES_FILE))
        return;

    g_autoptr(GHashTable) known = string_map_new(NULL);
    team_add_known(folder, known);

    const json_t *bugs = json_at(status, "bug_list");
    for (size_t i = 0; i < json_array_size(bugs); i++) {
        const json_t *bug = json_array_get(bugs, i);
        if (json_is_false(json_at(bug, "new")))
            g_hash_table_add(known, g_strdup(json_text_at(bug, "id")));
    }

    triage_gather(triage, 0);
    verdict_add(status, triage->ledger, known);
}

json_t *status_load(const char *folder, GPtrArray *warnings, GError **error)
{
    if (!settings_exist(folder))
        return fail_null(error, "%s: is no campaign folder of vpfuzz; it has no " SETTINGS_FILE,
                         folder);

    bool has_ended = file_exists_below(folder, RESULT_FILE);
    g_autofree char *path = g_build_filename(folder, has_ended ? RESULT_FILE : STATUS_FILE, NULL);
    json_t *status = json_read_file(path, error);
    if (!status)
        return NULL;

    const char *state = "ended";
    if (!has_ended)
        state = team_is_running(folder) ? "running" : "killed";
    json_object_set_new(status, "state", json_string(state));

    add_missing_forecast(status, folder);
    json_object_update_missing_new(status, json_pack("{sn sn sn}", "cpu_s", "edges", "forecast"));
    update_verdict(status, folder, warnings);
    return status;
}
