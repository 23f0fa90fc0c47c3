#include "learn/grower.h"

#include "stats/summary.h"

#include <string.h>

/* Values are sorted into bins once, so that finding a split is linear in a node's rows. A feature
 * with no more distinct values than bins is split exactly. */
#define MAX_BINS 256
#define MIN_GAIN 1e-9
/* Additions to one bin wait for each other, so this many features are counted side by side. */
#define BATCH 4

typedef struct {
    guint32 start, count; /* in the list of rows */
    double gain;          /* of the best split; 0 when there is none or it was taken */
    guint32 feature, last_left_bin;
} Region;

/* A sum of targets and a count of rows, which one instruction adds. */
typedef double Bin __attribute__((vector_size(16)));
enum {
    SUM,
    COUNT
};

/* All zero between uses. */
typedef struct {
    Bin bins[MAX_BINS];
    guint64 used[MAX_BINS / 64]; /* a bit for each bin that holds a row */
} Histogram;

struct Grower {
    size_t rows, width, max_splits, leaf_rows, split_features;
    gsl_rng *random;
    guint8 *bins; /* like the matrix */
    float *edges; /* MAX_BINS for each feature: the threshold above each bin */
    guint32 *features;
    guint8 *last_bins; /* for each feature */
    guint32 *draws;    /* for each row, how often the tree being grown has it */
    Bin *parts;        /* of the rows of the node being split */
    GArray *regions;   /* one for each node of the tree being grown */
    Histogram histograms[BATCH];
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
    grower->last_bins[feature] = (guint8)count;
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
                       .last_bins = g_new(guint8, width),
                       .draws = g_new(guint32, matrix->rows),
                       .parts = g_new(Bin, matrix->rows),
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
    g_free(grower->last_bins);
    g_free(grower->draws);
    g_free(grower->parts);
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
        Bin part = grower->parts[i];

#pragma GCC unroll 4
        for (size_t f = 0; f < batch; f++) {
            size_t bin = bins[f][row];
            grower->histograms[f].bins[bin] += part;
            grower->histograms[f].used[bin / 64] |= (guint64)1 << bin % 64;
        }
    }
}

/* Empties the histogram. */
static void try_feature(const Grower *grower, Region *region, guint32 feature, Histogram *histogram,
                        Bin total)
{
    double all = total[COUNT], least = grower->leaf_rows, mean = total[SUM] / all,
           best = region->gain;
    Bin left = {0};
    for (guint32 word = 0, previous = 0; word <= grower->last_bins[feature] / 64u; word++) {
        for (guint64 bits = histogram->used[word]; bits; bits &= bits - 1) {
            guint32 bin = 64 * word + __builtin_ctzll(bits);

            /* The gain is excess^2 * all / (left * right); comparing products spares a division. */
            double excess = left[SUM] - mean * left[COUNT];
            double sizes = left[COUNT] * (all - left[COUNT]);
            if (G_UNLIKELY(excess * excess * all > best * sizes + MIN_GAIN) &&
                left[COUNT] >= least && all - left[COUNT] >= least) {
                best = region->gain = excess * excess * all / sizes;
                region->feature = feature;
                region->last_left_bin = (previous + bin - 1) / 2;
            }

            left += histogram->bins[bin];
            histogram->bins[bin] = (Bin){0};
            previous = bin;
        }
        histogram->used[word] = 0;
    }
}

/* `most` is the gain of a split that leaves both sides pure, which none can beat. */
static void find_split(Grower *grower, Region *region, const guint32 *rows, Bin total, double most)
{
    if (grower->split_features < grower->width)
        random_choose(grower->random, grower->features, grower->width, grower->split_features);

    for (size_t first = 0; first < grower->split_features && region->gain < most; first += BATCH) {
        const guint32 *features = grower->features + first;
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

typedef struct {
    Ensemble *ensemble;
    guint32 *rows;
    const float *targets, *weights;
} Growth;

static void add_leaf(Grower *grower, const Growth *growth, guint32 start, guint32 count,
                     bool may_split)
{
    const guint32 *rows = growth->rows + start;
    Bin total = {0};
    double weight = 0, squares = 0;
    bool is_pure = true;
    for (size_t i = 0; i < count; i++) {
        double draws = grower->draws[rows[i]];
        total += grower->parts[i] = (Bin){draws * growth->targets[rows[i]], draws};
        squares += grower->parts[i][SUM] * growth->targets[rows[i]];
        weight += draws * growth->weights[rows[i]];
        is_pure &= growth->targets[rows[i]] == growth->targets[rows[0]];
    }

    Region region = {start, count, 0, 0, 0};
    double spread = squares - total[SUM] * total[SUM] / total[COUNT];
    if (may_split && !is_pure && total[COUNT] >= 2 * grower->leaf_rows)
        find_split(grower, &region, rows, total, spread * (1 - 1e-14));

    TreeNode leaf = {-1, weight > 1e-9 ? (float)(total[SUM] / weight) : 0, 0, 0};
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

/* Leaves each row once, and returns how many there are. */
static size_t count_draws(Grower *grower, guint32 *rows, size_t count)
{
    memset(grower->draws, 0, grower->rows * sizeof *grower->draws);
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++) {
        guint32 row = rows[distinct] = rows[i];
        distinct += grower->draws[row]++ == 0;
    }
    return distinct;
}

void grower_add_tree(Grower *grower, Ensemble *ensemble, guint32 *rows, size_t count,
                     const float *targets, const float *weights)
{
    Growth growth = {ensemble, rows, targets, weights};
    GArray *regions = g_array_set_size(grower->regions, 0);
    g_array_append_val(ensemble->roots, ensemble->nodes->len);
    add_leaf(grower, &growth, 0, count_draws(grower, rows, count), true);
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
