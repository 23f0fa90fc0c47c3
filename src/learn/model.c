#include "learn/model.h"

#include "base/parallel.h"
#include "base/text.h"

#define SCORE_BLOCK_ROWS 4096

/* Appends equally many rows of each class. Reorders the lists. */
static void balance(GArray *classes[2], bool upsample, gsl_rng *random, GArray *chosen)
{
    bool positives_rarer = classes[1]->len <= classes[0]->len;
    GArray *rare = classes[positives_rarer], *common = classes[!positives_rarer];
    if (rare->len == 0)
        return;
    g_array_append_vals(chosen, rare->data, rare->len);
    for (guint i = rare->len; upsample && i < common->len; i++)
        g_array_append_val(chosen, g_array_index(rare, guint32, random_below(random, rare->len)));
    if (!upsample)
        random_choose(random, (guint32 *)common->data, common->len, rare->len);
    g_array_append_vals(chosen, common->data, upsample ? common->len : rare->len);
}

static GArray *draw_rows(const Dataset *dataset, const GArray *rows, Sampling sampling,
                         gsl_rng *random)
{
    size_t groups = sampling == SAMPLING_SUBJECT ? dataset->subjects->len : 1;
    g_autoptr(GPtrArray) classes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (classes->len < 2 * groups)
        g_ptr_array_add(classes, g_array_new(false, false, sizeof(guint32)));
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        size_t group = groups > 1 ? g_array_index(dataset->subject_of, guint32, row) : 0;
        g_array_append_val(classes->pdata[2 * group + dataset->labels->data[row]], row);
    }
    GArray *chosen = g_array_new(false, false, sizeof(guint32));
    for (size_t group = 0; group < groups; group++)
        balance((GArray **)classes->pdata + 2 * group, sampling == SAMPLING_UP, random, chosen);
    return chosen;
}

Sample *sample_new(const Dataset *dataset, const GArray *rows, const Recipe *recipe, guint64 stream)
{
    g_autoptr(gsl_rng) random = random_new(recipe->seed, 2 * stream);
    g_autoptr(GArray) chosen = draw_rows(dataset, rows, recipe->sampling, random);
    const guint32 *picked = (guint32 *)chosen->data;
    Sample *sample = g_new(Sample, 1);
    sample->kept = preprocess_fit(dataset, picked, chosen->len, recipe->eliminate);
    sample->matrix = preprocess_apply(sample->kept, dataset, picked, chosen->len);
    sample->labels = g_new(guint8, chosen->len);
    for (guint i = 0; i < chosen->len; i++)
        sample->labels[i] = dataset->labels->data[picked[i]];
    return sample;
}

void sample_free(Sample *sample)
{
    g_array_unref(sample->kept);
    g_free(sample->matrix.values);
    g_free(sample->labels);
    g_free(sample);
}

void *sample_fit(const Sample *sample, const Learner *learner, const Setting *setting,
                 const Recipe *recipe, guint64 stream)
{
    g_autoptr(gsl_rng) random = random_new(recipe->seed, 2 * stream + 1);
    return learner->fit(&sample->matrix, sample->labels, setting, random);
}

Model *model_new(const Learner *learner, const Setting *setting)
{
    Model *model = g_new(Model, 1);
    *model = (Model){learner,
                     *setting,
                     strings_new(),
                     g_array_new(false, true, sizeof(Member)),
                     false,
                     false,
                     g_array_new(false, false, sizeof(float)),
                     json_object()};
    return model;
}

typedef struct {
    Model *model;
    const Dataset *dataset;
    const GArray *rows;
    const Recipe *recipe;
} Fitting;

static void fit_member(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Fitting *f = data;
    g_autoptr(Sample) sample = sample_new(f->dataset, f->rows, f->recipe, index);
    g_array_index(f->model->members, Member, index) =
        (Member){g_array_ref(sample->kept),
                 sample_fit(sample, f->model->learner, &f->model->setting, f->recipe, index)};
}

Model *model_fit(const Dataset *dataset, const Learner *learner, const Setting *setting,
                 const Recipe *recipe, size_t jobs)
{
    Model *model = model_new(learner, setting);
    for (guint i = 0; i < dataset->features->len; i++)
        strings_add(model->features, dataset->features->pdata[i]);
    g_autoptr(GArray) rows = g_array_sized_new(false, false, sizeof(guint32), dataset->rows);
    for (guint32 row = 0; row < dataset->rows; row++)
        g_array_append_val(rows, row);
    g_array_set_size(model->members, recipe->bag);
    parallel_for("Fitting the bag", recipe->bag, jobs, fit_member,
                 &(Fitting){model, dataset, rows, recipe});
    return model;
}

void model_free(Model *model)
{
    if (!model)
        return;
    for (guint i = 0; i < model->members->len; i++) {
        Member *member = &g_array_index(model->members, Member, i);
        g_array_unref(member->kept);
        model->learner->free(member->predictor);
    }
    g_array_unref(model->members);
    g_ptr_array_unref(model->features);
    g_array_unref(model->recall_cutoffs);
    json_decref(model->provenance);
    g_free(model);
}

bool model_uses(const Model *model, size_t feature)
{
    for (guint i = 0; i < model->members->len; i++) {
        const GArray *kept = g_array_index(model->members, Member, i).kept;
        for (guint j = 0; j < kept->len; j++)
            if (g_array_index(kept, KeptFeature, j).feature == feature)
                return true;
    }
    return false;
}

void model_prepare(const Model *model, Dataset *dataset)
{
    if (model->ccn_floor)
        dataset_apply_ccn_floor(dataset);
    if (model->centre_projects)
        dataset_centre_projects(dataset);
}

typedef struct {
    const Model *model;
    const Dataset *dataset;
    double *scores;
} Scoring;

static void score_block(size_t block, size_t worker G_GNUC_UNUSED, void *data)
{
    const Scoring *s = data;
    size_t start = block * SCORE_BLOCK_ROWS,
           count = MIN(SCORE_BLOCK_ROWS, s->dataset->rows - start);
    guint32 rows[SCORE_BLOCK_ROWS];
    double scores[SCORE_BLOCK_ROWS];
    for (size_t i = 0; i < count; i++)
        rows[i] = start + i;
    for (guint m = 0; m < s->model->members->len; m++) {
        const Member *member = &g_array_index(s->model->members, Member, m);
        Matrix matrix = preprocess_apply(member->kept, s->dataset, rows, count);
        s->model->learner->score(member->predictor, &s->model->setting, &matrix, scores);
        g_free(matrix.values);
        for (size_t i = 0; i < count; i++)
            s->scores[start + i] += scores[i] / s->model->members->len;
    }
}

double *model_score(const Model *model, const Dataset *dataset, size_t jobs)
{
    Scoring scoring = {model, dataset, g_new0(double, dataset->rows)};
    parallel_for("Scoring blocks of rows",
                 (dataset->rows + SCORE_BLOCK_ROWS - 1) / SCORE_BLOCK_ROWS, jobs, score_block,
                 &scoring);
    return scoring.scores;
}
