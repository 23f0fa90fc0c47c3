/* Building an ensemble, saving it and loading it. Scoring is in ensemble_sum.c. */
#include "predict/learn/ensemble.h"

#include "stats/summary.h"

/* A saved tree is a list of nodes, each [output] or [feature, threshold, left child]. */
enum {
    SAVED_LEAF_LENGTH = 1,
    SAVED_SPLIT_LENGTH = 3
};

Ensemble *ensemble_new(void)
{
    Ensemble *ensemble = g_new(Ensemble, 1);
    *ensemble = (Ensemble){
        .nodes = g_array_new(false, false, sizeof(TreeNode)),
        .roots = g_array_new(false, false, sizeof(guint32)),
        .thresholds = g_array_new(false, false, sizeof(double)),
        .first_test = g_array_new(false, true, sizeof(guint32)),
    };
    return ensemble;
}

void ensemble_free(void *predictor)
{
    Ensemble *ensemble = predictor;
    if (!ensemble)
        return;

    g_array_unref(ensemble->nodes);
    g_array_unref(ensemble->roots);
    g_array_unref(ensemble->thresholds);
    g_array_unref(ensemble->first_test);
    g_free(ensemble);
}

static size_t rank_of(const GArray *sorted, double threshold)
{
    return doubles_count_below((double *)sorted->data, sorted->len, threshold);
}

/* For each feature, a sorted GArray of double. */
static GPtrArray *distinct_thresholds(const Ensemble *ensemble, size_t width)
{
    GPtrArray *by_feature = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t feature = 0; feature < width; feature++)
        g_ptr_array_add(by_feature, g_array_new(false, false, sizeof(double)));

    /* A feature has few distinct thresholds, so each list is kept sorted as it grows. */
    for (guint i = 0; i < ensemble->nodes->len; i++) {
        const TreeNode *node = &g_array_index(ensemble->nodes, TreeNode, i);
        if (node_is_leaf(node))
            continue;

        GArray *known = by_feature->pdata[node->feature];
        double threshold = node->value;
        size_t rank = rank_of(known, threshold);
        if (rank == known->len || g_array_index(known, double, rank) != threshold)
            g_array_insert_val(known, rank, threshold);
    }
    return by_feature;
}

void ensemble_finish(Ensemble *ensemble, size_t width)
{
    g_autoptr(GPtrArray) by_feature = distinct_thresholds(ensemble, width);

    for (size_t feature = 0; feature < width; feature++) {
        const GArray *thresholds = by_feature->pdata[feature];
        g_array_append_val(ensemble->first_test, ensemble->thresholds->len);
        g_array_append_vals(ensemble->thresholds, thresholds->data, thresholds->len);
    }
    g_array_append_val(ensemble->first_test, ensemble->thresholds->len);

    for (guint i = 0; i < ensemble->nodes->len; i++) {
        TreeNode *node = &g_array_index(ensemble->nodes, TreeNode, i);
        if (node_is_leaf(node))
            continue;

        guint32 first_test = g_array_index(ensemble->first_test, guint32, node->feature);
        node->test = first_test + rank_of(by_feature->pdata[node->feature], node->value);
    }
}

static json_t *node_to_json(const TreeNode *node)
{
    if (node_is_leaf(node))
        return floats_to_json(&node->value, SAVED_LEAF_LENGTH);
    return json_pack("[ioi]", node->feature, json_from_number(node->value), node->left);
}

json_t *ensemble_save(const void *predictor)
{
    const Ensemble *ensemble = predictor;
    json_t *trees = json_array();

    for (size_t tree = 0; tree < ensemble->roots->len; tree++) {
        const TreeNode *nodes = ensemble_tree(ensemble, tree);
        json_t *saved = json_array();
        for (size_t i = 0; i < ensemble_tree_size(ensemble, tree); i++)
            json_array_append_new(saved, node_to_json(&nodes[i]));
        json_array_append_new(trees, saved);
    }
    return json_pack("{so}", "trees", trees);
}

/* Reads node `index` of a saved tree. Its children must come after it, and within the tree. */
static bool load_node(const json_t *tree, size_t index, size_t width, TreeNode *node)
{
    g_autoptr(GArray) numbers = floats_from_json(json_array_get(tree, index));
    if (!numbers)
        return false;

    if (numbers->len == SAVED_LEAF_LENGTH) {
        *node = (TreeNode){.feature = NO_FEATURE, .value = g_array_index(numbers, float, 0)};
        return true;
    }
    if (numbers->len != SAVED_SPLIT_LENGTH)
        return false;

    float feature = g_array_index(numbers, float, 0);
    float threshold = g_array_index(numbers, float, 1);
    float left = g_array_index(numbers, float, 2);
    bool has_children = left > index && left + 1.0 < json_array_size(tree) && left == floorf(left);
    if (!float_is_index(feature, width) || !has_children)
        return false;

    *node = (TreeNode){.feature = (gint32)feature, .value = threshold, .left = (guint32)left};
    return true;
}

/* Each node but the root must have exactly one parent, which comes before it. That rules out
 * cycles, and lets scoring visit the nodes in their order. */
static bool load_tree(Ensemble *ensemble, const json_t *tree, size_t width)
{
    size_t size = json_array_size(tree);
    if (size == 0)
        return false;

    g_autofree bool *has_parent = g_new0(bool, size + 1);
    g_array_append_val(ensemble->roots, ensemble->nodes->len);

    for (size_t i = 0; i < size; i++) {
        TreeNode node;
        if (i > 0 && !has_parent[i])
            return false;
        if (!load_node(tree, i, width, &node))
            return false;

        if (!node_is_leaf(&node)) {
            if (has_parent[node.left] || has_parent[node.left + 1])
                return false;
            has_parent[node.left] = true;
            has_parent[node.left + 1] = true;
        }
        g_array_append_val(ensemble->nodes, node);
    }
    return true;
}

void *ensemble_load(const json_t *saved, size_t width)
{
    const json_t *trees = json_at(saved, "trees");
    if (json_array_size(trees) == 0)
        return NULL;

    Ensemble *ensemble = ensemble_new();
    for (size_t i = 0; i < json_array_size(trees); i++) {
        if (!load_tree(ensemble, json_array_get(trees, i), width)) {
            ensemble_free(ensemble);
            return NULL;
        }
    }

    ensemble_finish(ensemble, width);
    return ensemble;
}
