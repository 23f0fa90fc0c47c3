/* A list of decision trees, and the sum of their outputs. */
#pragma once

#include "learn/learner.h"

typedef struct {
    gint32 feature; /* -1 in a leaf */
    float value;    /* a leaf's output, or the threshold: rows at or below it go left */
    guint32 left;   /* within the tree and after this node; the right child follows the left */
    guint32 test;   /* set by ensemble_finish: the position among all distinct tests */
} TreeNode;

typedef struct {
    GArray *nodes;
    GArray *roots;      /* guint32: where each tree starts in `nodes` */
    GArray *thresholds; /* double: the distinct tests, by feature and then rising */
    GArray *first_test; /* guint32: for each feature, and one more for the end */
} Ensemble;

Ensemble *ensemble_new(void);
void ensemble_free(void *ensemble);
/* Call once all trees are in. */
void ensemble_finish(Ensemble *ensemble, size_t width);
/* Sums the first `trees` trees; returns how many there were. */
size_t ensemble_sum(const Ensemble *ensemble, size_t trees, const Matrix *matrix, double *sums);

json_t *ensemble_save(const void *ensemble);
void *ensemble_load(const json_t *saved, size_t width);
