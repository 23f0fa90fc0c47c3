/* What the five kinds of model of Green Fuzzing, section 3.2.3, have in common. */
#pragma once

#include "base/json.h"
#include "predict/learn/preprocess.h"
#include "stats/random.h"

#include <math.h>

/* The hyperparameters of all learners. */
typedef enum {
    PARAM_TREES,
    PARAM_SPLITS,
    PARAM_SHRINKAGE,
    PARAM_LEAF_ROWS,
    PARAM_SPLIT_FEATURES,
    PARAM_UNITS,
    PARAM_COST,
    PARAM_RBF,
    PARAM_RIDGE,
    N_PARAMS
} Param;

/* One point of a grid search. Parameters that a learner lacks are 0. */
typedef struct {
    double params[N_PARAMS];
} Setting;

/* A kind of model. What it fits is a predictor, whose type only the learner knows. */
typedef struct {
    const char *name;
    const char *param_names; /* blank-separated */

    /* Settings that differ in trees alone are adjacent and rising, so that they can share a fit. */
    const Setting *grid;
    size_t grid_size;

    size_t max_rows; /* to fit on; 0 for no limit */
    void *(*fit)(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random);
    /* Gives each row a probability. `setting` may ask for fewer trees than were fitted. */
    void (*score)(const void *predictor, const Setting *setting, const Matrix *matrix,
                  double *scores);

    json_t *(*save)(const void *predictor);
    /* Returns NULL unless `saved` is complete and safe to run on `width` features. */
    void *(*load)(const json_t *saved, size_t width);
    void (*free)(void *predictor);
} Learner;

extern const Learner glm_learner, svm_learner, mlp_learner, rdf_learner, gbm_learner;

enum {
    N_LEARNERS = 5
};
extern const Learner *const learners[N_LEARNERS];

/* NULL for an unknown name. */
const Learner *learner_named(const char *name);
/* The learner's grid, as an array of Setting. `fixed` may be NULL, or fix some parameters, as in
 * "trees=300,splits=4". */
GArray *learner_grid(const Learner *learner, const char *fixed, GError **error);

/* The setting in the form that learner_grid reads. */
char *setting_text(const Learner *learner, const Setting *setting);
/* Can the first setting be scored with the first trees of a fit for the second? */
bool settings_share_fit(const Setting *fewer_trees, const Setting *more_trees);

static inline double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

/* Numbers as stored in a model. They pass through float, which nine digits hold exactly, so that a
 * model predicts the same before and after saving. */
json_t *floats_to_json(const float *values, size_t count);
/* An array of float; NULL unless `array` is a list of finite numbers. */
GArray *floats_from_json(const json_t *array);
/* Is a stored number a position among `count` things? */
bool float_is_index(float value, size_t count);
