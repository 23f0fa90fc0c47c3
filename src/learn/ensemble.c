#include "learn/ensemble.h"

#include "stats/summary.h"

#include <string.h>

/* Scoring is the hot loop of cross-validation. Walking a tree row by row mispredicts a branch at
 * each step, so a block of rows goes down each tree together, as a set of bits. */
#define BLOCK_WORDS 16
#define BLOCK_ROWS ((size_t)64 * BLOCK_WORDS)

typedef struct {
    guint64 words[BLOCK_WORDS];
} RowSet;

Ensemble *ensemble_new(void)
{
    Ensemble *ensemble = g_new(Ensemble, 1);
    *ensemble = (Ensemble){
        g_array_new(false, false, sizeof(TreeNode)), g_array_new(false, false, sizeof(guint32)),
        g_array_new(false, false, sizeof(double)), g_array_new(false, true, sizeof(guint32))};
    return ensemble;
}

void ensemble_free(void *predictor)
{
    Ensemble *ensemble = predictor;
    g_array_unref(ensemble->nodes);
    g_array_unref(ensemble->roots);
    g_array_unref(ensemble->thresholds);
    g_array_unref(ensemble->first_test);
    g_free(ensemble);
}

static void free_array(void *array)
{
    g_array_unref(array);
}

void ensemble_finish(Ensemble *ensemble, size_t width)
{
    TreeNode *nodes = (TreeNode *)ensemble->nodes->data;
    g_autoptr(GPtrArray) by_feature = g_ptr_array_new_with_free_func(free_array);
    for (size_t i = 0; i < width; i++)
        g_ptr_array_add(by_feature, g_array_new(false, false, sizeof(double)));
    /* A feature has few distinct thresholds, so each list is kept sorted as it grows. */
    for (int pass = 0; pass < 2; pass++) {
        for (TreeNode *node = nodes; node < nodes + ensemble->nodes->len; node++) {
            if (node->feature < 0)
                continue;
            GArray *known = by_feature->pdata[node->feature];
            double threshold = node->value;
            size_t rank = doubles_count_below((double *)known->data, known->len, threshold);
            if (pass == 1)
                node->test = g_array_index(ensemble->first_test, guint32, node->feature) + rank;
            else if (rank == known->len || g_array_index(known, double, rank) != threshold)
                g_array_insert_val(known, rank, threshold);
        }
        for (size_t i = 0; pass == 0 && i <= width; i++) {
            g_array_append_val(ensemble->first_test, ensemble->thresholds->len);
            const GArray *known = i < width ? by_feature->pdata[i] : NULL;
            if (known)
                g_array_append_vals(ensemble->thresholds, known->data, known->len);
        }
    }
}

/* For each test, the rows that go left. */
static void run_tests(const Ensemble *ensemble, const Matrix *matrix, size_t start, size_t count,
                      RowSet *passing)
{
    memset(passing, 0, ensemble->thresholds->len * sizeof *passing);
    for (size_t feature = 0; feature < matrix->width; feature++) {
        const guint32 *first = &g_array_index(ensemble->first_test, guint32, feature);
        size_t tests = first[1] - first[0];
        if (tests == 0)
            continue;
        const double *thresholds = &g_array_index(ensemble->thresholds, double, *first);
        const float *values = matrix_column(matrix, feature) + start;
        RowSet *sets = passing + *first;
        for (size_t row = 0; row < count; row++) {
            size_t rank = doubles_count_below(thresholds, tests, values[row]);
            sets[MIN(rank, tests - 1)].words[row / 64] |= (guint64)(rank < tests) << row % 64;
        }
        for (size_t rank = 1; rank < tests; rank++)
            for (size_t w = 0; w < BLOCK_WORDS; w++)
                sets[rank].words[w] |= sets[rank - 1].words[w];
    }
}

static size_t tree_size(const Ensemble *ensemble, size_t tree)
{
    const guint32 *roots = (guint32 *)ensemble->roots->data;
    return (tree + 1 < ensemble->roots->len ? roots[tree + 1] : ensemble->nodes->len) - roots[tree];
}

static const TreeNode *tree_nodes(const Ensemble *ensemble, size_t tree)
{
    return &g_array_index(ensemble->nodes, TreeNode, g_array_index(ensemble->roots, guint32, tree));
}

/* A forest's leaves nearly all say 0 or 1. Its votes are counted for a whole block at once, with a
 * set of rows for each binary digit. */
#define VOTE_DIGITS 6
#define MAX_VOTES ((1 << VOTE_DIGITS) - 1)

static void add_to_rows(const RowSet *rows, double value, double *sums)
{
    for (size_t w = 0; w < BLOCK_WORDS; w++)
        for (guint64 bits = rows->words[w]; bits; bits &= bits - 1)
            sums[64 * w + __builtin_ctzll(bits)] += value;
}

static void add_vote(RowSet votes[VOTE_DIGITS], RowSet carry)
{
    for (size_t digit = 0; digit < VOTE_DIGITS; digit++)
        for (size_t w = 0; w < BLOCK_WORDS; w++) {
            guint64 before = votes[digit].words[w];
            votes[digit].words[w] = before ^ carry.words[w];
            carry.words[w] &= before;
        }
}

static void take_votes(RowSet votes[VOTE_DIGITS], double *sums)
{
    for (size_t digit = 0; digit < VOTE_DIGITS; digit++) {
        add_to_rows(&votes[digit], 1 << digit, sums);
        votes[digit] = (RowSet){0};
    }
}

/* `reached[0]` holds the block's rows. Returns those whose leaf says 1, and adds up the rest. */
static RowSet add_tree(const TreeNode *nodes, size_t size, const RowSet *passing, RowSet *reached,
                       double *sums)
{
    RowSet ones = {0};

    for (size_t i = 0; i < size; i++) {
        TreeNode node = nodes[i];
        RowSet here = reached[i];

        if (node.feature >= 0) {
            RowSet left = passing[node.test];
            for (size_t w = 0; w < BLOCK_WORDS; w++) {
                reached[node.left].words[w] = here.words[w] & left.words[w];
                reached[node.left + 1].words[w] = here.words[w] & ~left.words[w];
            }
            continue;
        }

        guint64 is_one = -(guint64)(node.value == 1);
        for (size_t w = 0; w < BLOCK_WORDS; w++)
            ones.words[w] |= here.words[w] & is_one;
        if (node.value * (node.value - 1) != 0)
            add_to_rows(&reached[i], node.value, sums);
    }
    return ones;
}

size_t ensemble_sum(const Ensemble *ensemble, size_t trees, const Matrix *matrix, double *sums)
{
    trees = MIN(trees, ensemble->roots->len);
    size_t largest = 1;
    for (size_t tree = 0; tree < trees; tree++)
        largest = MAX(largest, tree_size(ensemble, tree));
    g_autofree RowSet *passing = g_new(RowSet, ensemble->thresholds->len + 1);
    g_autofree RowSet *reached = g_new(RowSet, largest);
    memset(sums, 0, matrix->rows * sizeof *sums);
    for (size_t start = 0; start < matrix->rows; start += BLOCK_ROWS) {
        size_t count = MIN(BLOCK_ROWS, matrix->rows - start);
        run_tests(ensemble, matrix, start, count, passing);
        reached[0] = (RowSet){0};
        for (size_t row = 0; row < count; row++)
            reached[0].words[row / 64] |= (guint64)1 << row % 64;

        RowSet votes[VOTE_DIGITS] = {0};
        for (size_t tree = 0; tree < trees; tree++) {
            add_vote(votes, add_tree(tree_nodes(ensemble, tree), tree_size(ensemble, tree), passing,
                                     reached, sums + start));
            if ((tree + 1) % MAX_VOTES == 0 || tree + 1 == trees)
                take_votes(votes, sums + start);
        }
    }
    return trees;
}

/* A tree is a list of nodes, each [output] or [feature, threshold, left child]. */
json_t *ensemble_save(const void *predictor)
{
    const Ensemble *ensemble = predictor;
    json_t *trees = json_array();
    for (size_t tree = 0; tree < ensemble->roots->len; tree++) {
        json_t *nodes = json_array();
        for (size_t i = 0; i < tree_size(ensemble, tree); i++) {
            const TreeNode *node = tree_nodes(ensemble, tree) + i;
            json_array_append_new(
                nodes, node->feature < 0 ? floats_to_json(&node->value, 1)
                                         : json_pack("[ioi]", node->feature,
                                                     json_from_number(node->value), node->left));
        }
        json_array_append_new(trees, nodes);
    }
    return json_pack("{so}", "trees", trees);
}

/* Each node but the root must have exactly one parent, which comes before it: so no cycle. */
static bool load_tree(Ensemble *ensemble, const json_t *nodes, size_t width)
{
    size_t size = json_array_size(nodes);
    g_autofree bool *has_parent = g_new0(bool, size + 1);
    g_array_append_val(ensemble->roots, ensemble->nodes->len);
    for (size_t i = 0; i < size; i++) {
        g_autoptr(GArray) numbers = floats_from_json(json_array_get(nodes, i));
        if (!numbers || (numbers->len != 1 && numbers->len != 3) || has_parent[i] != (i > 0))
            return false;
        const float *n = (float *)numbers->data;
        TreeNode node = {-1, n[0], 0, 0};
        if (numbers->len == 3) {
            if (!(n[0] >= 0 && n[0] < width && n[2] > i && n[2] + 1.0 < size) ||
                n[0] != floorf(n[0]) || n[2] != floorf(n[2]))
                return false;
            node = (TreeNode){(gint32)n[0], n[1], (guint32)n[2], 0};
            if (has_parent[node.left] || has_parent[node.left + 1])
                return false;
            has_parent[node.left] = has_parent[node.left + 1] = true;
        }
        g_array_append_val(ensemble->nodes, node);
    }
    return size > 0;
}

void *ensemble_load(const json_t *saved, size_t width)
{
    const json_t *trees = json_at(saved, "trees");
    Ensemble *ensemble = ensemble_new();
    bool whole = json_array_size(trees) > 0;
    for (size_t i = 0; whole && i < json_array_size(trees); i++)
        whole = load_tree(ensemble, json_array_get(trees, i), width);
    if (!whole) {
        ensemble_free(ensemble);
        return NULL;
    }
    ensemble_finish(ensemble, width);
    return ensemble;
}
