/* Training from start to end: cross-validate each candidate, select the best, fit it on all rows,
 * and try it on a test table. */
#pragma once

#include "predict/learn/model.h"
#include "predict/learn/validation.h"

typedef struct {
    const Learner *learner;
    GArray *grid; /* Setting */
} Candidate;

typedef struct {
    Candidate candidates[N_LEARNERS];
    size_t n_candidates;
    Scheme scheme;
    Recipe recipe;
    bool centre_projects;
} TrainingPlan;

/* Adds a learner that the plan lacks. `fixed` is as for learner_grid. */
bool training_plan_add(TrainingPlan *plan, const Learner *learner, const char *fixed,
                       GError **error);
void training_plan_clear(TrainingPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrainingPlan, training_plan_clear)

typedef struct {
    Model *model;
    GPtrArray *validation;  /* Evaluation: the candidates, then the baselines */
    const Evaluation *best; /* the one that `model` was made from */
    GPtrArray *test;        /* Evaluation: the model, then the baselines; empty without a test */
} Training;

/* The plan needs a candidate, and `folds` are those of `dataset`, which is left prepared for the
 * model. Fails when a candidate cannot fit on so many rows. */
Training *training_run(const TrainingPlan *plan, Dataset *dataset, const Folds *folds, size_t jobs,
                       GError **error);
void training_free(Training *training);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Training, training_free)

/* Fills in `test`, which borrows names from `dataset`. That was loaded with the model's features,
 * and is prepared here. */
bool training_test(Training *training, Dataset *dataset, guint64 seed, size_t jobs, GError **error);
