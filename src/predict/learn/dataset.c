#include "predict/learn/dataset.h"

#include "base/text.h"
#include "predict/learn/streams.h"
#include "stats/random.h"
#include "stats/summary.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#define STRING_CHUNK_BYTES 65536
#define CCN_FLOOR 2

Dataset *dataset_new(void)
{
    Dataset *dataset = g_new(Dataset, 1);
    *dataset = (Dataset){
        .features = strings_new(),
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .absent = strings_new(),
        .loc = g_array_new(false, false, sizeof(float)),
        .subjects = strings_new(),
        .subject_of = g_array_new(false, false, sizeof(guint32)),
        .labels = g_array_new(false, false, sizeof(guint8)),
        .names = g_array_new(false, false, sizeof(RowName)),
        .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
    };
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    if (!dataset)
        return;

    g_ptr_array_unref(dataset->features);
    g_ptr_array_unref(dataset->columns);
    g_ptr_array_unref(dataset->absent);
    g_array_unref(dataset->loc);
    g_ptr_array_unref(dataset->subjects);
    g_array_unref(dataset->subject_of);
    g_array_unref(dataset->labels);
    g_array_unref(dataset->names);
    g_string_chunk_free(dataset->strings);
    g_free(dataset);
}

size_t dataset_positives(const Dataset *dataset)
{
    size_t count = 0;
    for (guint row = 0; row < dataset->labels->len; row++)
        count += dataset_label(dataset, row);
    return count;
}

float *dataset_column(const Dataset *dataset, size_t feature)
{
    const GArray *column = dataset->columns->pdata[feature];
    return (float *)column->data;
}

bool dataset_column_is_empty(const Dataset *dataset, size_t feature)
{
    const float *values = dataset_column(dataset, feature);
    for (size_t row = 0; row < dataset->rows; row++)
        if (!isnan(values[row]))
            return false;
    return true;
}

bool dataset_column_varies(const Dataset *dataset, size_t feature)
{
    const float *values = dataset_column(dataset, feature);
    float low = NAN;
    float high = NAN;

    /* fminf and fmaxf pass over NaN. */
    for (size_t row = 0; row < dataset->rows; row++) {
        low = fminf(low, values[row]);
        high = fmaxf(high, values[row]);
        if (low < high)
            return true;
    }
    return false;
}

double dataset_column_mean(const Dataset *dataset, size_t feature)
{
    const float *values = dataset_column(dataset, feature);
    double sum = 0;
    double count = 0;

    for (size_t row = 0; row < dataset->rows; row++) {
        if (isnan(values[row]))
            continue;
        sum += values[row];
        count++;
    }
    return count > 0 ? sum / count : NAN;
}

/* A logarithm that is defined for 0 and for negative values too. */
static float signed_log(float value)
{
    return copysignf(log1pf(fabsf(value)), value);
}

void dataset_centre_projects(Dataset *dataset)
{
    for (guint feature = 0; feature < dataset->columns->len; feature++) {
        float *values = dataset_column(dataset, feature);
        g_autofree Summary *projects = g_new0(Summary, dataset->subjects->len);

        for (size_t row = 0; row < dataset->rows; row++) {
            values[row] = signed_log(values[row]);
            summary_add(&projects[dataset_subject(dataset, row)], values[row]);
        }

        for (size_t row = 0; row < dataset->rows; row++)
            values[row] -= (float)projects[dataset_subject(dataset, row)].mean;
    }
}

bool dataset_has_ccn_floor(const Dataset *dataset)
{
    int feature = strings_find(dataset->features, "ccn");
    if (feature < 0)
        return false;

    const float *ccn = dataset_column(dataset, feature);
    size_t at_floor = 0;
    for (size_t row = 0; row < dataset->rows; row++) {
        if (ccn[row] < CCN_FLOOR)
            return false;
        if (ccn[row] == CCN_FLOOR)
            at_floor++;
    }

    /* A floor piles rows up on it; a table of large functions alone does not. */
    return at_floor > dataset->rows / 10;
}

void dataset_apply_ccn_floor(Dataset *dataset)
{
    int feature = strings_find(dataset->features, "ccn");
    if (feature < 0)
        return;

    float *ccn = dataset_column(dataset, feature);
    int per_loc = strings_find(dataset->features, "ccn_loc");
    for (size_t row = 0; row < dataset->rows; row++) {
        if (ccn[row] != 1)
            continue;

        ccn[row] = CCN_FLOOR;
        if (per_loc >= 0)
            dataset_column(dataset, per_loc)[row] *= CCN_FLOOR;
    }
}

void dataset_shuffle_labels(Dataset *dataset, guint64 seed)
{
    g_autoptr(gsl_rng) random = random_new(seed, STREAM_SHUFFLED_LABELS);
    gsl_ran_shuffle(random, dataset->labels->data, dataset->rows, sizeof(guint8));
}
