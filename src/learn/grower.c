#include "learn/grower.h"

#include "stats/summary.h"

/* Values are sorted into bins once, so that finding a split is linear in a node's rows. A feature
 * with no more distinct values than bins is split exactly. */
#define MAX_BINS 256
#define MIN_GAIN 1e-9

typedef struct {
    guint32 start, count; /* in the list of rows */
    double gain;          /* of the best split; 0 when there is none or it was taken */
    guint32 feature, last_left_bin;
} Region;

typedef struct {
    double sum, count;
} Bin;

struct Grower {
    size_t rows, width, max_splits, leaf_rows, split_features;
    gsl_rng *random;
    guint8 *bins; /* like the matrix */
    float *edges; /* MAX_BINS for each feature: the threshold above each bin */
    guint32 *features;
    GArray *regions;         /* one for each node of the tree being grown */
    Bin histogram[MAX_BINS]; /* all zero between uses */
};

static void bin_feature(Grower *grower, const float *values, size_t feature)
{
    size_t rows = grower->rows, distinct = 1, count = 0;
    g_autofree double *sorted = g_new(double, rows);
    for (size_t row = 0; row < rows; row++)
        sorted[row] = values[row];
    doubles_sort(sorted, rows);
    for (size_t i = 1; i < rows; i++)
        distinct += sorted[i] != sorted[i - 1];
    double edges[MAX_BINS];
    size_t least_rows = distinct <= MAX_BINS ? 1 : rows / MAX_BINS + 1;
    for (size_t i = 1, bin_start = 0; i < rows; i++)
        if (sorted[i] != sorted[i - 1] && i - bin_start >= least_rows) {
            float middle = (float)((sorted[i - 1] + sorted[i]) / 2);
            edges[count] = grower->edges[feature * MAX_BINS + count] =
                middle < sorted[i] ? middle : (float)sorted[i - 1];
            count++;
            bin_start = i;
        }
    for (size_t row = 0; row < rows; row++)
        grower->bins[feature * rows + row] = (guint8)doubles_count_below(edges, count, values[row]);
}

Grower *grower_new(const Matrix *matrix, const Setting *setting, gsl_rng *random)
{
    size_t width = matrix->width, split_features = (size_t)setting->params[PARAM_SPLIT_FEATURES];
    Grower *grower = g_new(Grower, 1);
    *grower = (Grower){.rows = matrix->rows,
                       .width = width,
                       .max_splits = (size_t)setting->params[PARAM_SPLITS],
                       .leaf_rows = (size_t)setting->params[PARAM_LEAF_ROWS],
                       .split_features = split_features ? MIN(split_features, width) : width,
                       .random = random,
                       .bins = g_new(guint8, matrix->rows * width),
                       .edges = g_new(float, MAX_BINS *width),
                       .features = g_new(guint32, width),
                       .regions = g_array_new(false, false, sizeof(Region))};
    for (guint32 feature = 0; feature < width; feature++) {
        grower->features[feature] = feature;
        bin_feature(grower, matrix_column(matrix, feature), feature);
    }
    return grower;
}

void grower_free(Grower *grower)
{
    g_free(grower->bins);
    g_free(grower->edges);
    g_free(grower->features);
    g_array_unref(grower->regions);
    g_free(grower);
}

static void try_feature(Grower *grower, Region *region, guint32 feature, const guint32 *rows,
                        const float *targets, double total)
{
    const guint8 *bins = grower->bins + feature * grower->rows;
    guint64 used[MAX_BINS / 64] = {0};
    for (size_t i = 0; i < region->count; i++) {
        guint8 bin = bins[rows[i]];
        grower->histogram[bin].sum += targets[rows[i]];
        grower->histogram[bin].count++;
        used[bin / 64] |= (guint64)1 << bin % 64;
    }
    double all = region->count, least = grower->leaf_rows, mean = total / all, best = region->gain;
    Bin left = {0};
    for (guint32 word = 0, previous = 0; word < G_N_ELEMENTS(used); word++)
        for (guint64 bits = used[word]; bits; bits &= bits - 1) {
            guint32 bin = 64 * word + __builtin_ctzll(bits);
            /* The gain is excess^2 * all / (left * right); comparing products spares a division. */
            double excess = left.sum - mean * left.count, sizes = left.count * (all - left.count);
            if (excess * excess * all > best * sizes + MIN_GAIN && left.count >= least &&
                all - left.count >= least) {
                best = region->gain = excess * excess * all / sizes;
                region->feature = feature;
                region->last_left_bin = (previous + bin - 1) / 2;
            }
            left.sum += grower->histogram[bin].sum;
            left.count += grower->histogram[bin].count;
            grower->histogram[bin] = (Bin){0};
            previous = bin;
        }
}

typedef struct {
    Ensemble *ensemble;
    guint32 *rows;
    const float *targets, *weights;
} Growth;

static void add_leaf(Grower *grower, const Growth *growth, guint32 start, guint32 count,
                     bool may_split)
{
    const guint32 *rows = growth->rows + start;
    double total = 0, weight = 0;
    bool is_pure = true;
    for (size_t i = 0; i < count; i++) {
        total += growth->targets[rows[i]];
        weight += growth->weights[rows[i]];
        is_pure &= growth->targets[rows[i]] == growth->targets[rows[0]];
    }
    Region region = {start, count, 0, 0, 0};
    if (may_split && !is_pure && count >= 2 * grower->leaf_rows) {
        if (grower->split_features < grower->width)
            random_choose(grower->random, grower->features, grower->width, grower->split_features);
        for (size_t i = 0; i < grower->split_features; i++)
            try_feature(grower, &region, grower->features[i], rows, growth->targets, total);
    }
    TreeNode leaf = {-1, weight > 1e-9 ? (float)(total / weight) : 0, 0, 0};
    g_array_append_val(grower->regions, region);
    g_array_append_val(growth->ensemble->nodes, leaf);
}

static void split(Grower *grower, const Growth *growth, size_t index, bool may_split_again)
{
    Region region = g_array_index(grower->regions, Region, index);
    g_array_index(grower->regions, Region, index).gain = 0;
    const guint8 *bins = grower->bins + region.feature * grower->rows;
    guint32 *rows = growth->rows + region.start, left = 0;
    for (size_t i = 0; i < region.count; i++) {
        guint32 row = rows[i];
        rows[i] = rows[left];
        rows[left] = row;
        left += bins[row] <= region.last_left_bin;
    }
    GArray *nodes = growth->ensemble->nodes;
    g_array_index(nodes, TreeNode, nodes->len - grower->regions->len + index) = (TreeNode){
        (gint32)region.feature, grower->edges[region.feature * MAX_BINS + region.last_left_bin],
        grower->regions->len, 0};
    add_leaf(grower, growth, region.start, left, may_split_again);
    add_leaf(grower, growth, region.start + left, region.count - left, may_split_again);
}

void grower_add_tree(Grower *grower, Ensemble *ensemble, guint32 *rows, size_t count,
                     const float *targets, const float *weights)
{
    Growth growth = {ensemble, rows, targets, weights};
    GArray *regions = g_array_set_size(grower->regions, 0);
    g_array_append_val(ensemble->roots, ensemble->nodes->len);
    add_leaf(grower, &growth, 0, count, true);
    for (size_t i = 0; !grower->max_splits && i < regions->len; i++)
        if (g_array_index(regions, Region, i).gain > 0)
            split(grower, &growth, i, true);
    /* With a limit, the leaf that gains most goes first. */
    for (size_t splits = 1; splits <= grower->max_splits; splits++) {
        size_t best = 0;
        for (size_t i = 1; i < regions->len; i++)
            if (g_array_index(regions, Region, i).gain > g_array_index(regions, Region, best).gain)
                best = i;
        if (g_array_index(regions, Region, best).gain <= 0)
            break;
        split(grower, &growth, best, splits < grower->max_splits);
    }
}
