/* A trained model: the average of one or more fits, each on a balanced sample of its own. The paper
 * fits once; averaging several (bagging) is our addition. */
#pragma once

#include "predict/learn/sample.h"

/* One fit of the bag. */
typedef struct {
    GArray *kept; /* KeptFeature: the predictor's inputs */
    void *predictor;
} Member;

typedef struct {
    const Learner *learner;
    Setting setting;
    GPtrArray *features;             /* names; members refer to them by position */
    GArray *members;                 /* Member */
    bool centre_projects, ccn_floor; /* what model_prepare does to a table */
    GArray *recall_cutoffs;          /* float; see learn/recall.h */
    json_t *provenance;              /* how it was trained, and on what */
} Model;

/* A model without features or members. */
Model *model_new(const Learner *learner, const Setting *setting);
Model *model_fit(const Dataset *dataset, const Learner *learner, const Setting *setting,
                 const Recipe *recipe, size_t jobs);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* Does any member read this feature? */
bool model_uses(const Model *model, size_t feature);
/* Brings a table that was loaded with the model's features into the form it was trained on. */
void model_prepare(const Model *model, Dataset *dataset);
/* A probability for each row of a prepared table. */
double *model_score(const Model *model, const Dataset *dataset, size_t jobs);

GString *model_to_json(const Model *model);
Model *model_load(const char *path, GError **error);
