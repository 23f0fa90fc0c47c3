#include "predict/learn/model.h"

#include "base/parallel.h"
#include "base/text.h"

#define SCORE_BLOCK_ROWS 4096

Model *model_new(const Learner *learner, const Setting *setting)
{
    Model *model = g_new(Model, 1);
    *model = (Model){
        .learner = learner,
        .setting = *setting,
        .features = strings_new(),
        .members = g_array_new(false, true, sizeof(Member)),
        .recall_cutoffs = g_array_new(false, false, sizeof(float)),
        .provenance = json_object(),
    };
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
    const Fitting *fitting = data;
    Model *model = fitting->model;
    g_autoptr(TrainingSample) sample =
        training_sample_new(fitting->dataset, fitting->rows, fitting->recipe, index);

    g_array_index(model->members, Member, index) = (Member){
        .kept = g_array_ref(sample->kept),
        .predictor = training_sample_fit(sample, model->learner, &model->setting),
    };
}

Model *model_fit(const Dataset *dataset, const Learner *learner, const Setting *setting,
                 const Recipe *recipe, size_t jobs)
{
    Model *model = model_new(learner, setting);
    for (guint i = 0; i < dataset->features->len; i++)
        strings_add(model->features, dataset->features->pdata[i]);

    g_autoptr(GArray) all_rows = g_array_sized_new(false, false, sizeof(guint32), dataset->rows);
    for (guint32 row = 0; row < dataset->rows; row++)
        g_array_append_val(all_rows, row);

    Fitting fitting = {.model = model, .dataset = dataset, .rows = all_rows, .recipe = recipe};
    g_array_set_size(model->members, recipe->bag);
    parallel_for("Fitting the bag", recipe->bag, jobs, fit_member, &fitting);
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
    const Scoring *scoring = data;
    const Model *model = scoring->model;
    size_t start = block * SCORE_BLOCK_ROWS;
    size_t count = MIN(SCORE_BLOCK_ROWS, scoring->dataset->rows - start);

    guint32 rows[SCORE_BLOCK_ROWS];
    for (size_t i = 0; i < count; i++)
        rows[i] = start + i;

    for (guint m = 0; m < model->members->len; m++) {
        const Member *member = &g_array_index(model->members, Member, m);
        double member_scores[SCORE_BLOCK_ROWS];
        Matrix matrix = preprocess_apply(member->kept, scoring->dataset, rows, count);
        model->learner->score(member->predictor, &model->setting, &matrix, member_scores);
        g_free(matrix.values);

        for (size_t i = 0; i < count; i++)
            scoring->scores[start + i] += member_scores[i] / model->members->len;
    }
}

double *model_score(const Model *model, const Dataset *dataset, size_t jobs)
{
    Scoring scoring = {.model = model, .dataset = dataset, .scores = g_new0(double, dataset->rows)};
    size_t blocks = (dataset->rows + SCORE_BLOCK_ROWS - 1) / SCORE_BLOCK_ROWS;

    parallel_for("Scoring blocks of rows", blocks, jobs, score_block, &scoring);
    return scoring.scores;
}
