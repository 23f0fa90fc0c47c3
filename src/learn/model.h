/* A trained model: the average of one or more fits, each on a balanced sample of its own. */
#pragma once

#include "learn/learner.h"

typedef enum {
    SAMPLING_DOWN,   /* as many of the commoner class as there are of the rarer */
    SAMPLING_UP,     /* the rarer class drawn again until it is as common */
    SAMPLING_SUBJECT /* down, within each project, so that no model can learn which project a row is
                        of */
} Sampling;

typedef struct {
    Sampling sampling;
    size_t bag;
    bool eliminate;
    guint64 seed;
} Recipe;

/* The rows that one member trains on. */
typedef struct {
    GArray *kept; /* KeptFeature */
    Matrix matrix;
    guint8 *labels;
} Sample;

/* `stream` numbers the sample, and so decides its rows. */
Sample *sample_new(const Dataset *dataset, const GArray *rows, const Recipe *recipe,
                   guint64 stream);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)
/* The same sample, setting and stream give the same predictor. */
void *sample_fit(const Sample *sample, const Learner *learner, const Setting *setting,
                 const Recipe *recipe, guint64 stream);

typedef struct {
    GArray *kept;
    void *predictor;
} Member;

typedef struct {
    const Learner *learner;
    Setting setting;
    GPtrArray *features; /* names; members refer to them by position */
    GArray *members;
    bool centre_projects, ccn_floor;
    GArray *recall_cutoffs; /* float: for 1% to 100% of the held-out vulnerable functions */
    json_t *provenance;
} Model;

Model *model_new(const Learner *learner, const Setting *setting);
Model *model_fit(const Dataset *dataset, const Learner *learner, const Setting *setting,
                 const Recipe *recipe, size_t jobs);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

bool model_uses(const Model *model, size_t feature);
/* Brings a table that was loaded with the model's features into the form it was trained on. */
void model_prepare(const Model *model, Dataset *dataset);
/* A probability for each row of a prepared table. */
double *model_score(const Model *model, const Dataset *dataset, size_t jobs);

GString *model_to_json(const Model *model);
Model *model_load(const char *path, GError **error);
