/* Cross-validation. Everything that is fitted, from the sample to the scaling, is fitted anew
 * inside each fold. */
#pragma once

#include "learn/model.h"
#include "stats/roc.h"

/* Stratified folds, repeated; or with `folds` 0, one project left out at a time. */
typedef struct {
    size_t folds, repeats;
} Scheme;

typedef struct {
    const Dataset *dataset;
    size_t count;
    GPtrArray *assignments; /* for each repeat, a guint32 for each row */
    GArray *held_out;       /* guint32: for each fold, the assignment that it tests on */
    size_t per_repeat;
    bool by_subject;
} Folds;

/* Fails, naming the cause, when the table cannot carry the scheme. */
Folds *folds_new(const Dataset *dataset, Scheme scheme, guint64 seed, GError **error);
void folds_free(Folds *folds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folds, folds_free)

/* One model or baseline on held-out rows. */
typedef struct {
    char *name;
    const Learner *learner; /* NULL for a baseline */
    Setting setting;        /* the best of the grid */
    size_t grid_size;
    double grid_mean_auc;
    GArray *folds;           /* Roc */
    GPtrArray *subjects;     /* for each fold, when folds are projects; borrowed names */
    GArray *positive_scores; /* double, of all folds */
} Evaluation;

void evaluation_free(Evaluation *evaluation);
double evaluation_mean(const Evaluation *evaluation, size_t figure);
double evaluation_deviation(const Evaluation *evaluation, size_t figure);

Evaluation *validate_learner(const Folds *folds, const Learner *learner, const GArray *grid,
                             const Recipe *recipe, size_t jobs);
/* Evaluates scores that need no fitting, one for each row. */
Evaluation *validate_scores(const Folds *folds, const char *name, const double *scores);
/* Appends the baselines: `loc`, where the table has it, and `random`. */
void validate_baselines(const Folds *folds, guint64 seed, GPtrArray *evaluations);

/* For a separate test table: each project that has both classes is a fold. */
Folds *folds_for_test(const Dataset *dataset, GError **error);
