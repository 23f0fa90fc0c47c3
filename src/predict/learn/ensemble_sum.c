/* Scores rows with an ensemble, which is the hot loop of cross-validation. Walking a tree row by
 * row mispredicts a branch at each step, so a block of rows goes down each tree together, as a set
 * of bits. For the same reason, some lines here compute with a comparison in place of an `if`. */
#include "predict/learn/ensemble.h"
#include "stats/summary.h"

#include <string.h>

#define WORD_BITS 64
#define BLOCK_WORDS 16
#define BLOCK_ROWS ((size_t)WORD_BITS * BLOCK_WORDS)

/* A bit for each row of a block. */
typedef struct {
    guint64 words[BLOCK_WORDS];
} RowSet;

/* A forest's leaves nearly all say 0 or 1. Its votes are counted for a whole block at once, in a
 * bit-sliced counter: a set of rows for each binary digit. */
#define VOTE_DIGITS 6
#define MAX_VOTES ((1 << VOTE_DIGITS) - 1)

static RowSet first_rows(size_t count)
{
    RowSet rows = {0};
    for (size_t row = 0; row < count; row++)
        rows.words[row / WORD_BITS] |= (guint64)1 << row % WORD_BITS;
    return rows;
}

/* Fills in `passing`: for each test, the rows of the block that go left. */
static void run_tests(const Ensemble *ensemble, const Matrix *matrix, size_t start, size_t count,
                      RowSet *passing)
{
    const guint32 *first_test = (guint32 *)ensemble->first_test->data;
    memset(passing, 0, ensemble->thresholds->len * sizeof *passing);

    for (size_t feature = 0; feature < matrix->width; feature++) {
        size_t first = first_test[feature];
        size_t tests = first_test[feature + 1] - first;
        if (tests == 0)
            continue;

        const double *thresholds = &g_array_index(ensemble->thresholds, double, first);
        const float *values = matrix_column(matrix, feature) + start;
        RowSet *sets = &passing[first];

        /* Each row joins the set of the lowest threshold that it passes. */
        for (size_t row = 0; row < count; row++) {
            size_t rank = doubles_count_below(thresholds, tests, values[row]);
            guint64 passes_any = rank < tests;
            sets[MIN(rank, tests - 1)].words[row / WORD_BITS] |= passes_any << row % WORD_BITS;
        }

        /* It then passes all higher ones too. */
        for (size_t rank = 1; rank < tests; rank++)
            for (size_t w = 0; w < BLOCK_WORDS; w++)
                sets[rank].words[w] |= sets[rank - 1].words[w];
    }
}

static void add_to_rows(const RowSet *rows, double value, double *sums)
{
    for (size_t w = 0; w < BLOCK_WORDS; w++)
        for (guint64 bits = rows->words[w]; bits; bits &= bits - 1)
            sums[WORD_BITS * w + __builtin_ctzll(bits)] += value;
}

/* Adds 1 to the count of each row in `carry`, as a ripple-carry adder does. */
static void add_vote(RowSet votes[VOTE_DIGITS], RowSet carry)
{
    for (size_t digit = 0; digit < VOTE_DIGITS; digit++) {
        for (size_t w = 0; w < BLOCK_WORDS; w++) {
            guint64 before = votes[digit].words[w];
            votes[digit].words[w] = before ^ carry.words[w];
            carry.words[w] &= before;
        }
    }
}

/* Moves the counts into `sums`. */
static void flush_votes(RowSet votes[VOTE_DIGITS], double *sums)
{
    for (size_t digit = 0; digit < VOTE_DIGITS; digit++) {
        add_to_rows(&votes[digit], 1 << digit, sums);
        votes[digit] = (RowSet){0};
    }
}

/* Sends the rows in `reached[0]` down a tree; `reached` has room for a set at each node. Returns
 * the rows whose leaf says 1, and adds any other output to `sums`. */
static RowSet run_tree(const TreeNode *nodes, size_t size, const RowSet *passing, RowSet *reached,
                       double *sums)
{
    RowSet ones = {0};

    for (size_t i = 0; i < size; i++) {
        TreeNode node = nodes[i];
        RowSet here = reached[i];

        if (!node_is_leaf(&node)) {
            RowSet left = passing[node.test];
            for (size_t w = 0; w < BLOCK_WORDS; w++) {
                reached[node.left].words[w] = here.words[w] & left.words[w];
                reached[node.left + 1].words[w] = here.words[w] & ~left.words[w];
            }
            continue;
        }

        guint64 all_bits_if_one = -(guint64)(node.value == 1);
        for (size_t w = 0; w < BLOCK_WORDS; w++)
            ones.words[w] |= here.words[w] & all_bits_if_one;

        bool is_zero_or_one = node.value * (node.value - 1) == 0;
        if (!is_zero_or_one)
            add_to_rows(&reached[i], node.value, sums);
    }
    return ones;
}

size_t ensemble_sum(const Ensemble *ensemble, size_t trees, const Matrix *matrix, double *sums)
{
    trees = MIN(trees, ensemble->roots->len);
    size_t largest_tree = 1;
    for (size_t tree = 0; tree < trees; tree++)
        largest_tree = MAX(largest_tree, ensemble_tree_size(ensemble, tree));

    g_autofree RowSet *passing = g_new(RowSet, ensemble->thresholds->len + 1);
    g_autofree RowSet *reached = g_new(RowSet, largest_tree);
    memset(sums, 0, matrix->rows * sizeof *sums);

    for (size_t start = 0; start < matrix->rows; start += BLOCK_ROWS) {
        size_t count = MIN(BLOCK_ROWS, matrix->rows - start);
        run_tests(ensemble, matrix, start, count, passing);
        reached[0] = first_rows(count);

        RowSet votes[VOTE_DIGITS] = {0};
        for (size_t tree = 0; tree < trees; tree++) {
            const TreeNode *nodes = ensemble_tree(ensemble, tree);
            size_t size = ensemble_tree_size(ensemble, tree);
            add_vote(votes, run_tree(nodes, size, passing, reached, &sums[start]));

            if ((tree + 1) % MAX_VOTES == 0 || tree + 1 == trees)
                flush_votes(votes, &sums[start]);
        }
    }
    return trees;
}
