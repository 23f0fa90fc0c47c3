#include "predict/learn/recall.h"

#include "stats/summary.h"

/* Keeps a product that should be whole, such as 0.07 * 100, from being rounded up. */
#define ROUNDING_SLACK 1e-9

void recall_set_cutoffs(Model *model, const GArray *positive_scores)
{
    size_t count = positive_scores->len;
    g_autofree double *sorted = g_memdup2(positive_scores->data, count * sizeof *sorted);
    doubles_sort(sorted, count);

    for (size_t percent = 1; percent <= 100; percent++) {
        size_t to_find = (percent * count + 99) / 100;
        double lowest_found = sorted[count - to_find];

        /* One step down, since rounding to float may have lifted the cutoff above that score. */
        float cutoff = nextafterf((float)lowest_found, 0);
        g_array_append_val(model->recall_cutoffs, cutoff);
    }
}

bool recall_find_cutoff(const Model *model, double recall, double *cutoff)
{
    const GArray *cutoffs = model->recall_cutoffs;
    if (cutoffs->len == 0)
        return false;

    double percent = ceil(recall * cutoffs->len - ROUNDING_SLACK);
    size_t index = (size_t)MAX(percent, 1) - 1;
    *cutoff = g_array_index(cutoffs, float, index);
    return true;
}
