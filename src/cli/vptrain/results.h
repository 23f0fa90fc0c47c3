/* What vptrain has to show, and the tables of it that the terminal and the page share. */
#pragma once

#include "predict/learn/training.h"
#include "report/grid.h"

#define BEST_OF_NOTE                                                                               \
    "A score that is the best of several settings was chosen on these same folds, so it is "       \
    "slightly optimistic."

typedef struct {
    const Training *training;
    const char *scheme;       /* of cross-validation, in words */
    const double *importance; /* for each of the model's features */
} Results;

/* The evaluation's setting in words; empty when it has no learner. */
char *results_setting(const Evaluation *evaluation);

/* The evaluation of ranking by size; NULL when the table gave no sizes. */
const Evaluation *results_size_baseline(const GPtrArray *evaluations);

/* A row for each Evaluation: its AUC and other scores. */
Grid *results_score_grid(const GPtrArray *evaluations);
/* A row for each Evaluation: its true and false positive rates at each cutoff. */
Grid *results_rate_grid(const GPtrArray *evaluations);
