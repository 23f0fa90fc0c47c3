#include "stats/roc.h"

#include "stats/summary.h"

#include <glib.h>
#include <math.h>

static void measure_cutoffs(Roc *roc, const double *scores, const uint8_t *labels, size_t count,
                            size_t positives)
{
    size_t in_tenth[2][N_CUTOFFS + 1] = {0}, above[2] = {0};
    for (size_t i = 0; i < count; i++)
        in_tenth[labels[i]][(size_t)CLAMP(scores[i] * 10, 0, N_CUTOFFS)]++;
    for (size_t tenth = N_CUTOFFS; tenth > 0; tenth--) {
        above[0] += in_tenth[0][tenth];
        above[1] += in_tenth[1][tenth];
        roc->figures[ROC_TPR + tenth - 1] = (double)above[1] / positives;
        roc->figures[ROC_FPR + tenth - 1] = (double)above[0] / (count - positives);
    }
}

Roc roc_measure(const double *scores, const uint8_t *labels, size_t count)
{
    g_autofree double *levels = g_new(double, count + 1);
    size_t positives = 0;
    for (size_t i = 0; i < count; i++)
        if (labels[i])
            levels[positives++] = scores[i];
    doubles_sort(levels, positives);
    levels[positives] = INFINITY;

    /* Group 2k + 1 holds the rows that tie with the k-th positive, and group 2k those just below.
     */
    g_autofree size_t(*groups)[2] = g_malloc0_n(2 * positives + 2, sizeof *groups);
    for (size_t i = 0; i < count; i++) {
        size_t level = doubles_count_below(levels, positives, scores[i]);
        groups[2 * level + (levels[level] == scores[i])][labels[i]]++;
    }

    Roc roc = {0};
    size_t point = 0;
    double rows_above = 0, found = 0, top = 0.2 * count, wanted = ceil(0.9 * positives - 1e-9);
    for (size_t group = 2 * positives + 1; group-- > 0;) {
        double misses = groups[group][0], hits = groups[group][1], rows = misses + hits;
        roc.figures[ROC_AUC] += misses * (found + hits / 2);
        if (hits > 0) {
            roc.figures[ROC_RECALL_AT_20] += hits * CLAMP((top - rows_above) / rows, 0, 1);
            if (found < wanted && found + hits >= wanted)
                roc.figures[ROC_FLAGGED_AT_90] =
                    (rows_above + rows * (wanted - found) / hits) / count;
        }
        for (; hits > 0 && point < N_CURVE_POINTS &&
               (point + 1.0) * positives <= (found + hits) * N_CURVE_POINTS;
             point++) {
            double part = ((point + 1.0) * positives / N_CURVE_POINTS - found) / hits;
            roc.figures[ROC_CURVE + point] =
                (rows_above - found + part * misses) / (count - positives);
        }
        rows_above += rows;
        found += hits;
    }
    roc.figures[ROC_AUC] /= (double)positives * (count - positives);
    roc.figures[ROC_RECALL_AT_20] /= positives;
    measure_cutoffs(&roc, scores, labels, count, positives);
    return roc;
}
