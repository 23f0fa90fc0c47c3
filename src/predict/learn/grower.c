/* Splits are found on histograms: values are sorted into bins once, so that the search is linear in
 * a node's rows. A feature with no more distinct values than bins is split exactly.
 *
 * The loops over rows are the hot ones of training. Where they compute with a comparison in place
 * of an `if`, it is because the branch could not be predicted. */
#include "predict/learn/grower.h"

#include "stats/summary.h"

#include <string.h>

#define MAX_BINS 256
#define WORD_BITS 64
/* Additions to one bin wait for each other, so this many features are counted side by side. */
#define BATCH 4

/* These three absorb rounding errors. */
#define MIN_GAIN 1e-9
#define MIN_LEAF_WEIGHT 1e-9
#define NEARLY_ALL (1 - 1e-14)

/* The rows that reach a node, and the best way to split them. */
typedef struct {
    guint32 start, count; /* in the list of rows */
    double gain;          /* the drop in squared error; 0 when there is no split or it was taken */
    guint32 feature, last_left_bin;
} Region;

/* A sum of targets and a count of rows, which one instruction adds. */
typedef double Totals __attribute__((vector_size(16)));
enum {
    SUM,
    COUNT
};

/* It is all zero between uses. */
typedef struct {
    Totals bins[MAX_BINS];
    guint64 used[MAX_BINS / WORD_BITS]; /* a bit for each bin that holds a row */
} Histogram;

struct Grower {
    size_t rows, width, max_splits, leaf_rows, split_features;
    gsl_rng *random;
    guint8 *bins;       /* the bin of each value, laid out like the matrix */
    float *edges;       /* MAX_BINS for each feature: the threshold above each bin */
    guint32 *features;  /* all of them; a split tries the first `split_features` */
    guint8 *last_bins;  /* for each feature */
    guint32 *draws;     /* for each row, how often the tree being grown has it */
    Totals *row_totals; /* what each row of the newest leaf adds to a bin */
    GArray *regions;    /* one for each node of the tree being grown */
    Histogram histograms[BATCH];
};

/* The tree being grown: the arguments of grower_add_tree. */
typedef struct {
    Ensemble *ensemble;
    guint32 *rows;
    const float *targets, *weights;
} Tree;

static size_t count_distinct(const double *sorted, size_t count)
{
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] != sorted[i - 1];
    return distinct;
}

/* A threshold that sends `below` left and `above` right, even if no float lies between them. */
static float edge_between(double below, double above)
{
    float middle = (float)((below + above) / 2);
    return middle < above ? middle : (float)below;
}

/* Cuts the values into bins of about equally many rows. Returns the number of edges. */
static size_t find_edges(const float *values, size_t rows, double edges[MAX_BINS])
{
    g_autofree double *sorted = g_new(double, rows);
    for (size_t row = 0; row < rows; row++)
        sorted[row] = values[row];
    doubles_sort(sorted, rows);

    size_t least_rows = 1;
    if (count_distinct(sorted, rows) > MAX_BINS)
        least_rows = rows / MAX_BINS + 1;

    size_t count = 0;
    size_t bin_start = 0;
    for (size_t i = 1; i < rows; i++) {
        if (sorted[i] != sorted[i - 1] && i - bin_start >= least_rows) {
            edges[count++] = edge_between(sorted[i - 1], sorted[i]);
            bin_start = i;
        }
    }
    return count;
}

static void bin_feature(Grower *grower, const float *values, size_t feature)
{
    size_t rows = grower->rows;
    double edges[MAX_BINS];
    size_t count = find_edges(values, rows, edges);

    grower->last_bins[feature] = (guint8)count;
    for (size_t i = 0; i < count; i++)
        grower->edges[feature * MAX_BINS + i] = (float)edges[i];

    for (size_t row = 0; row < rows; row++)
        grower->bins[feature * rows + row] = (guint8)doubles_count_below(edges, count, values[row]);
}

Grower *grower_new(const Matrix *matrix, const Setting *setting, gsl_rng *random)
{
    size_t width = matrix->width;
    size_t split_features = (size_t)setting->params[PARAM_SPLIT_FEATURES];
    if (split_features == 0 || split_features > width)
        split_features = width;

    Grower *grower = g_new(Grower, 1);
    *grower = (Grower){
        .rows = matrix->rows,
        .width = width,
        .max_splits = (size_t)setting->params[PARAM_SPLITS],
        .leaf_rows = (size_t)setting->params[PARAM_LEAF_ROWS],
        .split_features = split_features,
        .random = random,
        .bins = g_new(guint8, matrix->rows * width),
        .edges = g_new(float, (MAX_BINS * width)),
        .features = g_new(guint32, width),
        .last_bins = g_new(guint8, width),
        .draws = g_new(guint32, matrix->rows),
        .row_totals = g_new(Totals, matrix->rows),
        .regions = g_array_new(false, false, sizeof(Region)),
    };

    for (guint32 feature = 0; feature < width; feature++) {
        grower->features[feature] = feature;
        bin_feature(grower, matrix_column(matrix, feature), feature);
    }
    return grower;
}

void grower_free(Grower *grower)
{
    if (!grower)
        return;

    g_free(grower->bins);
    g_free(grower->edges);
    g_free(grower->features);
    g_free(grower->last_bins);
    g_free(grower->draws);
    g_free(grower->row_totals);
    g_array_unref(grower->regions);
    g_free(grower);
}

static inline void fill_histograms(Grower *grower, const guint32 *features, size_t batch,
                                   const guint32 *rows, size_t count)
{
    const guint8 *bins[BATCH];
    for (size_t f = 0; f < batch; f++)
        bins[f] = grower->bins + features[f] * grower->rows;

    for (size_t i = 0; i < count; i++) {
        guint32 row = rows[i];
        Totals row_totals = grower->row_totals[i];

#pragma GCC unroll 4
        for (size_t f = 0; f < batch; f++) {
            size_t bin = bins[f][row];
            grower->histograms[f].bins[bin] += row_totals;
            grower->histograms[f].used[bin / WORD_BITS] |= (guint64)1 << bin % WORD_BITS;
        }
    }
}

/* Tries a split before each used bin, and keeps in `region` any that beats its best. Empties the
 * histogram on the way. */
static void try_feature(const Grower *grower, Region *region, guint32 feature, Histogram *histogram,
                        Totals total)
{
    double all_rows = total[COUNT];
    double least_rows = grower->leaf_rows;
    double mean = total[SUM] / all_rows;
    double best_gain = region->gain;

    Totals left = {0};
    guint32 previous_bin = 0;

    for (guint32 word = 0; word <= (guint32)grower->last_bins[feature] / WORD_BITS; word++) {
        for (guint64 bits = histogram->used[word]; bits; bits &= bits - 1) {
            guint32 bin = WORD_BITS * word + __builtin_ctzll(bits);

            /* The gain is `numerator / sizes`; comparing products spares a division. */
            double right_rows = all_rows - left[COUNT];
            double excess = left[SUM] - mean * left[COUNT];
            double numerator = excess * excess * all_rows;
            double sizes = left[COUNT] * right_rows;

            if (G_UNLIKELY(numerator > best_gain * sizes + MIN_GAIN) && left[COUNT] >= least_rows &&
                right_rows >= least_rows) {
                best_gain = numerator / sizes;
                region->gain = best_gain;
                region->feature = feature;
                /* The split lies midway through any empty bins between the two sides. */
                region->last_left_bin = (previous_bin + bin - 1) / 2;
            }

            left += histogram->bins[bin];
            histogram->bins[bin] = (Totals){0};
            previous_bin = bin;
        }
        histogram->used[word] = 0;
    }
}

/* `max_gain` is that of a split that leaves both sides pure, which none can beat. */
static void find_split(Grower *grower, Region *region, const guint32 *rows, Totals total,
                       double max_gain)
{
    if (grower->split_features < grower->width)
        random_choose(grower->random, grower->features, grower->width, grower->split_features);

    for (size_t first = 0; first < grower->split_features && region->gain < max_gain;
         first += BATCH) {
        const guint32 *features = &grower->features[first];
        size_t batch = MIN(BATCH, grower->split_features - first);

        /* With a constant, the compiler unrolls the loop. */
        if (batch == BATCH)
            fill_histograms(grower, features, BATCH, rows, region->count);
        else
            fill_histograms(grower, features, batch, rows, region->count);

        for (size_t f = 0; f < batch; f++)
            try_feature(grower, region, features[f], &grower->histograms[f], total);
    }
}

/* Appends a leaf for `count` of the tree's rows, and notes how it would best be split. */
static void add_leaf(Grower *grower, const Tree *tree, guint32 start, guint32 count, bool may_split)
{
    const guint32 *rows = &tree->rows[start];
    Totals total = {0};
    double weight = 0;
    double squares = 0;
    bool is_pure = true;

    for (size_t i = 0; i < count; i++) {
        guint32 row = rows[i];
        float target = tree->targets[row];
        double draws = grower->draws[row];
        Totals row_totals = {draws * target, draws};

        grower->row_totals[i] = row_totals;
        total += row_totals;
        squares += row_totals[SUM] * target;
        weight += draws * tree->weights[row];
        is_pure &= target == tree->targets[rows[0]];
    }

    Region region = {.start = start, .count = count};
    double squared_error = squares - total[SUM] * total[SUM] / total[COUNT];
    if (may_split && !is_pure && total[COUNT] >= 2 * grower->leaf_rows)
        find_split(grower, &region, rows, total, squared_error * NEARLY_ALL);
    g_array_append_val(grower->regions, region);

    TreeNode leaf = {.feature = NO_FEATURE};
    if (weight > MIN_LEAF_WEIGHT)
        leaf.value = (float)(total[SUM] / weight);
    g_array_append_val(tree->ensemble->nodes, leaf);
}

/* Lomuto's partition: moves the rows that go left to the front, and returns how many they are. */
static guint32 partition_rows(const Grower *grower, const Tree *tree, Region region)
{
    const guint8 *bins = &grower->bins[region.feature * grower->rows];
    guint32 *rows = &tree->rows[region.start];
    guint32 left_count = 0;

    for (size_t i = 0; i < region.count; i++) {
        guint32 row = rows[i];
        rows[i] = rows[left_count];
        rows[left_count] = row;
        left_count += bins[row] <= region.last_left_bin;
    }
    return left_count;
}

static Region *region_at(const Grower *grower, size_t node)
{
    return &g_array_index(grower->regions, Region, node);
}

/* Turns a leaf into a test with two new leaves. */
static void split_leaf(Grower *grower, const Tree *tree, size_t node, bool may_split_again)
{
    /* A copy, since adding leaves may move the array. */
    Region region = *region_at(grower, node);
    region_at(grower, node)->gain = 0;
    guint32 left_count = partition_rows(grower, tree, region);

    GArray *nodes = tree->ensemble->nodes;
    size_t root = nodes->len - grower->regions->len;
    g_array_index(nodes, TreeNode, root + node) = (TreeNode){
        .feature = (gint32)region.feature,
        .value = grower->edges[region.feature * MAX_BINS + region.last_left_bin],
        .left = grower->regions->len,
    };

    add_leaf(grower, tree, region.start, left_count, may_split_again);
    add_leaf(grower, tree, region.start + left_count, region.count - left_count, may_split_again);
}

static void grow_fully(Grower *grower, const Tree *tree)
{
    for (size_t node = 0; node < grower->regions->len; node++)
        if (region_at(grower, node)->gain > 0)
            split_leaf(grower, tree, node, true);
}

/* Splits the leaf that gains most, up to the limit on splits. */
static void grow_best_first(Grower *grower, const Tree *tree)
{
    for (size_t splits = 1; splits <= grower->max_splits; splits++) {
        size_t best = 0;
        for (size_t node = 1; node < grower->regions->len; node++)
            if (region_at(grower, node)->gain > region_at(grower, best)->gain)
                best = node;

        if (region_at(grower, best)->gain <= 0)
            return;
        split_leaf(grower, tree, best, splits < grower->max_splits);
    }
}

/* Counts how often each row was drawn. Leaves each once in `rows`, and returns how many remain. */
static size_t count_draws(Grower *grower, guint32 *rows, size_t count)
{
    memset(grower->draws, 0, grower->rows * sizeof *grower->draws);
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++) {
        guint32 row = rows[i];
        rows[distinct] = row;
        distinct += grower->draws[row] == 0;
        grower->draws[row]++;
    }
    return distinct;
}

void grower_add_tree(Grower *grower, Ensemble *ensemble, guint32 *rows, size_t count,
                     const float *targets, const float *weights)
{
    Tree tree = {.ensemble = ensemble, .rows = rows, .targets = targets, .weights = weights};
    size_t distinct = count_draws(grower, rows, count);

    g_array_set_size(grower->regions, 0);
    g_array_append_val(ensemble->roots, ensemble->nodes->len);
    add_leaf(grower, &tree, 0, distinct, true);

    if (grower->max_splits == 0)
        grow_fully(grower, &tree);
    else
        grow_best_first(grower, &tree);
}
