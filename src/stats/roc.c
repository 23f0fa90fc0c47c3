#include "stats/roc.h"

#include "stats/summary.h"

#include <glib.h>
#include <math.h>

#define TOP_SHARE 0.2     /* of the rows, for ROC_RECALL_AT_20 */
#define WANTED_RECALL 0.9 /* for ROC_FLAGGED_AT_90 */
/* Keeps a rounding error from lifting a whole number to the next. */
#define CEILING_SLACK 1e-9

enum {
    NEGATIVE,
    POSITIVE,
    N_LABELS
};

/* The rows in a range of scores. */
typedef struct {
    size_t by_label[N_LABELS];
} Bin;

/* A pass over the bins, from the highest score down. */
typedef struct {
    size_t rows, positives; /* in all */
    double rows_above, positives_above;
    size_t next_curve_point;
} Sweep;

/* Only the positives are sorted, since they are few. Bin 2k + 1 holds the rows that tie with the
 * k-th lowest positive, and bin 2k those just below it. */
static Bin *bin_by_positives(const double *scores, const uint8_t *labels, size_t count,
                             size_t *n_positives)
{
    g_autofree double *levels = g_new(double, count + 1);
    size_t positives = 0;
    for (size_t i = 0; i < count; i++)
        if (labels[i])
            levels[positives++] = scores[i];
    doubles_sort(levels, positives);
    levels[positives] = INFINITY;

    Bin *bins = g_new0(Bin, 2 * positives + 2);
    for (size_t i = 0; i < count; i++) {
        size_t level = doubles_count_below(levels, positives, scores[i]);
        size_t bin = levels[level] == scores[i] ? 2 * level + 1 : 2 * level;
        bins[bin].by_label[labels[i]]++;
    }

    *n_positives = positives;
    return bins;
}

/* For a bin that holds positives. Where a limit falls inside it, it counts in proportion. */
static void measure_recall(Roc *roc, const Sweep *sweep, double negatives, double positives)
{
    double rows = negatives + positives;
    double top_rows = TOP_SHARE * sweep->rows;
    double share_in_top = CLAMP((top_rows - sweep->rows_above) / rows, 0, 1);
    roc->figures[ROC_RECALL_AT_20] += positives * share_in_top;

    double wanted = ceil(WANTED_RECALL * sweep->positives - CEILING_SLACK);
    if (sweep->positives_above < wanted && sweep->positives_above + positives >= wanted) {
        double rows_needed = rows * (wanted - sweep->positives_above) / positives;
        roc->figures[ROC_FLAGGED_AT_90] = (sweep->rows_above + rows_needed) / sweep->rows;
    }
}

/* Interpolates the points of the curve that fall inside a bin that holds positives. */
static void add_curve_points(Roc *roc, Sweep *sweep, double negatives, double positives)
{
    double negatives_above = sweep->rows_above - sweep->positives_above;

    for (; sweep->next_curve_point < N_CURVE_POINTS; sweep->next_curve_point++) {
        /* The positives at this point, times N_CURVE_POINTS so that the comparison is exact. */
        double scaled = (sweep->next_curve_point + 1.0) * sweep->positives;
        if (scaled > (sweep->positives_above + positives) * N_CURVE_POINTS)
            break;

        double share_of_bin = (scaled / N_CURVE_POINTS - sweep->positives_above) / positives;
        roc->figures[ROC_CURVE + sweep->next_curve_point] =
            (negatives_above + share_of_bin * negatives) / (sweep->rows - sweep->positives);
    }
}

static void add_bin(Roc *roc, Sweep *sweep, const Bin *bin)
{
    double negatives = bin->by_label[NEGATIVE];
    double positives = bin->by_label[POSITIVE];

    /* The Mann-Whitney U statistic: the pairs that put the positive first, with ties as half. */
    roc->figures[ROC_AUC] += negatives * (sweep->positives_above + positives / 2);
    if (positives > 0) {
        measure_recall(roc, sweep, negatives, positives);
        add_curve_points(roc, sweep, negatives, positives);
    }

    sweep->rows_above += negatives + positives;
    sweep->positives_above += positives;
}

static void measure_cutoffs(Roc *roc, const double *scores, const uint8_t *labels, size_t count,
                            size_t positives)
{
    Bin tenths[N_CUTOFFS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t tenth = (size_t)CLAMP(scores[i] * 10, 0, N_CUTOFFS);
        tenths[tenth].by_label[labels[i]]++;
    }

    size_t true_positives = 0;
    size_t false_positives = 0;
    for (size_t tenth = N_CUTOFFS; tenth > 0; tenth--) {
        true_positives += tenths[tenth].by_label[POSITIVE];
        false_positives += tenths[tenth].by_label[NEGATIVE];
        roc->figures[ROC_TPR + tenth - 1] = (double)true_positives / positives;
        roc->figures[ROC_FPR + tenth - 1] = (double)false_positives / (count - positives);
    }
}

Roc roc_measure(const double *scores, const uint8_t *labels, size_t count)
{
    size_t positives;
    g_autofree Bin *bins = bin_by_positives(scores, labels, count, &positives);

    Roc roc = {0};
    Sweep sweep = {.rows = count, .positives = positives};
    for (size_t bin = 2 * positives + 1; bin-- > 0;)
        add_bin(&roc, &sweep, &bins[bin]);
    roc.figures[ROC_AUC] /= (double)positives * (count - positives);
    roc.figures[ROC_RECALL_AT_20] /= positives;

    measure_cutoffs(&roc, scores, labels, count, positives);
    return roc;
}
