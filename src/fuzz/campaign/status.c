#include "fuzz/campaign/status.h"

#include "base/text.h"
#include "program/reach.h"

#include <math.h>

#define UNREACHED_LISTED 10
#define MAX_SAMPLES_AHEAD 100000

const char *const campaign_state_names[N_CAMPAIGN_STATES + 1] = {
    [CAMPAIGN_OWN] = "",
    [CAMPAIGN_RUNNING] = "running",
    [CAMPAIGN_ENDED] = "ended",
    [CAMPAIGN_KILLED] = "killed",
};

ListedFunction *listed_function_new(void)
{
    ListedFunction *function = g_new(ListedFunction, 1);
    *function = (ListedFunction){.function = g_strdup(""),
                                 .file = g_strdup(""),
                                 .risk = NAN,
                                 .reached_by = strings_new(),
                                 .lines_not_run = strings_new()};
    return function;
}

void listed_function_free(ListedFunction *function)
{
    g_free(function->function);
    g_free(function->file);
    g_ptr_array_unref(function->reached_by);
    g_ptr_array_unref(function->lines_not_run);
    g_free(function);
}

GPtrArray *listed_functions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)listed_function_free);
}

ListedFunction *listed_function_of_row(const SubjectPredictions *predictions, size_t row)
{
    ListedFunction *function = listed_function_new();
    text_set(&function->function, function_index_name(predictions->index, row));
    text_set(&function->file, function_index_file(predictions->index, row));
    function->risk = g_array_index(predictions->rows, Prediction, row).probability;
    return function;
}

Status *status_new(void)
{
    Status *status = g_new(Status, 1);
    *status = (Status){
        .elapsed_s = NAN,
        .inputs = NAN,
        .cpu_s = NAN,
        .edges = NAN,
        .functions = NAN,
        .functions_covered = NAN,
        .flagged = NAN,
        .flagged_covered = NAN,
        .flagged_in_table = NAN,
        .functions_in_table = NAN,
        .window_left_s = NAN,
        .unreached = listed_functions_new(),
        .forecast = {.figures = {.age_s = NAN, .next_bug_s = NAN}, .outside = g_strdup("")},
        .missing = g_strdup(""),
        .stop_s = NAN};

    listing_init(&status->listing);
    steering_status_init(&status->steering);
    return status;
}

void status_free(Status *status)
{
    if (!status)
        return;

    g_ptr_array_unref(status->unreached);
    g_free(status->forecast.outside);
    listing_clear(&status->listing);
    g_free(status->missing);
    steering_status_clear(&status->steering);
    g_free(status);
}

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

static void list_unreached(Status *status, const Record *record)
{
    const SubjectPredictions *own =
        predictions_for(record->options.predictions, record->trial->subject);
    g_autofree Reach *reach = g_new0(Reach, own->rows->len);
    reach_join(own->index, record->functions, reach);

    g_autoptr(GArray) rows = reach_riskiest_missed(own, reach, true, UNREACHED_LISTED);
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        ListedFunction *function = listed_function_of_row(own, row);
        function->is_in_binary = reach[row] != REACH_ABSENT;
        g_ptr_array_add(status->unreached, function);
    }
}

void status_add_coverage(Status *status, const Record *record, const Stopper *stopper,
                         double sample_s)
{
    Tick now = record->trial->samples->len ? *trial_end(record->trial) : (Tick){0};

    status->elapsed_s = now.time_s;
    status->inputs = (double)record->functions->inputs;
    status->cpu_s = record->functions->cpu_s;
    status->functions = record->functions->probes->len;
    status->functions_covered = fmax(now.values[MEASURE_FUNCTIONS], 0);
    if (record->functions->edges > 0)
        status->edges = record->functions->edges;
    if (stopper)
        status->window_left_s = seconds_left(record, *stopper, sample_s);

    const Flagging *flagging = record->flagging;
    if (!flagging)
        return;

    status->flagged = (double)flagging->flagged;
    status->flagged_covered = fmax(now.values[MEASURE_VULNERABLE], 0);
    status->flagged_in_table = (double)flagging->flagged_in_table;
    status->functions_in_table = (double)flagging->matched;
    list_unreached(status, record);
}

static double to_four_decimals(double number)
{
    return round(number * 1e4) / 1e4;
}

void status_add_forecast(Status *status, const Record *record, const Forecaster *forecaster)
{
    if (!record->trial->samples->len)
        return;

    Past past = past_at(record->trial, INFINITY);
    Forecast exact = forecast_ahead(forecaster, &past, past.age_s);
    status->forecast.figures = (Forecast){.age_s = to_four_decimals(exact.age_s),
                                          .ahead_s = to_four_decimals(exact.ahead_s),
                                          .expected_bugs = to_four_decimals(exact.expected_bugs),
                                          .low = exact.low,
                                          .high = exact.high,
                                          .chance_of_bug = to_four_decimals(exact.chance_of_bug),
                                          .next_bug_s = to_four_decimals(exact.next_bug_s)};

    g_autofree char *caveat = forecast_caveat(forecaster, &past);
    text_set(&status->forecast.outside, caveat ? caveat : "");
}
