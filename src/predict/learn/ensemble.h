/* A list of decision trees, and the sum of their outputs. */
#pragma once

#include "predict/learn/learner.h"

enum {
    NO_FEATURE = -1
};

typedef struct {
    gint32 feature; /* NO_FEATURE in a leaf */
    float value;    /* a leaf's output, or the threshold: rows at or below it go left */
    guint32 left;   /* within the tree and after this node; the right child follows the left */
    guint32 test;   /* set by ensemble_finish: the position among all distinct tests */
} TreeNode;

/* A test is a feature with a threshold. Many nodes share one, so scoring runs each only once. */
typedef struct {
    GArray *nodes;      /* TreeNode: one tree after another */
    GArray *roots;      /* guint32: where each tree starts in `nodes` */
    GArray *thresholds; /* double: the distinct tests, by feature and then rising */
    GArray *first_test; /* guint32: for each feature, and one more for the end */
} Ensemble;

Ensemble *ensemble_new(void);
void ensemble_free(void *predictor);
/* Call once all trees are in. `width` is the number of features. */
void ensemble_finish(Ensemble *ensemble, size_t width);

static inline bool node_is_leaf(const TreeNode *node)
{
    return node->feature < 0;
}

/* The nodes of one tree, the root first. */
static inline const TreeNode *ensemble_tree(const Ensemble *ensemble, size_t tree)
{
    guint32 root = g_array_index(ensemble->roots, guint32, tree);
    return &g_array_index(ensemble->nodes, TreeNode, root);
}

static inline size_t ensemble_tree_size(const Ensemble *ensemble, size_t tree)
{
    const guint32 *roots = (guint32 *)ensemble->roots->data;
    bool is_last = tree + 1 == ensemble->roots->len;
    guint32 end = is_last ? ensemble->nodes->len : roots[tree + 1];
    return end - roots[tree];
}

/* Sums the outputs of at most `trees` trees for each row, and returns how many trees that were. */
size_t ensemble_sum(const Ensemble *ensemble, size_t trees, const Matrix *matrix, double *sums);

/* A Learner's `save` and `load`. */
json_t *ensemble_save(const void *predictor);
void *ensemble_load(const json_t *saved, size_t width);
