/* The ROC curve and its figures: how well scores put the positives first.
 * Rows with equal scores count as in random order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    N_CUTOFFS = 9, /* 0.1 to 0.9 */
    N_CURVE_POINTS = 50
};

/* Positions in `figures`. */
enum {
    ROC_AUC,
    ROC_RECALL_AT_20,  /* the share of positives among the top 20% of rows */
    ROC_FLAGGED_AT_90, /* the share of rows that it takes to hold 90% of the positives */
    ROC_TPR,           /* one for each cutoff */
    ROC_FPR = ROC_TPR + N_CUTOFFS,
    ROC_CURVE = ROC_FPR + N_CUTOFFS, /* the false positive rate at each 2% of the positives */
    N_ROC_FIGURES = ROC_CURVE + N_CURVE_POINTS
};

typedef struct {
    double figures[N_ROC_FIGURES];
} Roc;

/* Labels are 0 or 1, and both must occur. Takes time count * log(positives). */
Roc roc_measure(const double *scores, const uint8_t *labels, size_t count);
