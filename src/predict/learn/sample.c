#include "predict/learn/sample.h"

#include "predict/learn/streams.h"

/* Rows that are balanced together, as arrays of guint32. */
typedef struct {
    GArray *negatives, *positives;
} Stratum;

static void upsample(const GArray *rare, const GArray *common, gsl_rng *random, GArray *chosen)
{
    g_array_append_vals(chosen, rare->data, rare->len);
    for (guint i = rare->len; i < common->len; i++) {
        guint32 row = g_array_index(rare, guint32, random_below(random, rare->len));
        g_array_append_val(chosen, row);
    }

    g_array_append_vals(chosen, common->data, common->len);
}

/* Reorders `common`. */
static void downsample(const GArray *rare, GArray *common, gsl_rng *random, GArray *chosen)
{
    g_array_append_vals(chosen, rare->data, rare->len);

    random_choose(random, (guint32 *)common->data, common->len, rare->len);
    g_array_append_vals(chosen, common->data, rare->len);
}

/* Appends equally many rows of each class to `chosen`. */
static void balance(Stratum *stratum, Sampling sampling, gsl_rng *random, GArray *chosen)
{
    bool positives_are_rare = stratum->positives->len <= stratum->negatives->len;
    GArray *rare = positives_are_rare ? stratum->positives : stratum->negatives;
    GArray *common = positives_are_rare ? stratum->negatives : stratum->positives;
    if (rare->len == 0)
        return;

    if (sampling == SAMPLING_UP)
        upsample(rare, common, random, chosen);
    else
        downsample(rare, common, random, chosen);
}

static GArray *draw_rows(const Dataset *dataset, const GArray *rows, Sampling sampling,
                         gsl_rng *random)
{
    bool by_subject = sampling == SAMPLING_SUBJECT;
    size_t count = by_subject ? dataset->subjects->len : 1;
    g_autofree Stratum *strata = g_new(Stratum, count);
    for (size_t i = 0; i < count; i++) {
        strata[i].negatives = g_array_new(false, false, sizeof(guint32));
        strata[i].positives = g_array_new(false, false, sizeof(guint32));
    }

    for (guint i = 0; i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        Stratum *stratum = &strata[by_subject ? dataset_subject(dataset, row) : 0];
        if (dataset_label(dataset, row))
            g_array_append_val(stratum->positives, row);
        else
            g_array_append_val(stratum->negatives, row);
    }

    GArray *chosen = g_array_new(false, false, sizeof(guint32));
    for (size_t i = 0; i < count; i++) {
        balance(&strata[i], sampling, random, chosen);
        g_array_unref(strata[i].negatives);
        g_array_unref(strata[i].positives);
    }
    return chosen;
}

TrainingSample *training_sample_new(const Dataset *dataset, const GArray *rows,
                                    const Recipe *recipe, guint64 number)
{
    g_autoptr(gsl_rng) random = random_new(recipe->seed, stream_for_drawing(number));
    g_autoptr(GArray) drawn = draw_rows(dataset, rows, recipe->sampling, random);
    const guint32 *drawn_rows = (guint32 *)drawn->data;

    GArray *kept = preprocess_fit(dataset, drawn_rows, drawn->len, recipe->eliminate);
    TrainingSample *sample = g_new(TrainingSample, 1);
    *sample = (TrainingSample){
        .kept = kept,
        .matrix = preprocess_apply(kept, dataset, drawn_rows, drawn->len),
        .labels = g_new(guint8, drawn->len),
        .seed = recipe->seed,
        .number = number,
    };

    for (guint i = 0; i < drawn->len; i++)
        sample->labels[i] = dataset_label(dataset, drawn_rows[i]);
    return sample;
}

void training_sample_free(TrainingSample *sample)
{
    if (!sample)
        return;

    g_array_unref(sample->kept);
    g_free(sample->matrix.values);
    g_free(sample->labels);
    g_free(sample);
}

void *training_sample_fit(const TrainingSample *sample, const Learner *learner,
                          const Setting *setting)
{
    g_autoptr(gsl_rng) random = random_new(sample->seed, stream_for_fitting(sample->number));
    return learner->fit(&sample->matrix, sample->labels, setting, random);
}
