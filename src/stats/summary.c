#include "stats/summary.h"

#include <glib.h>
#include <gsl/gsl_sort.h>
#include <math.h>

void summary_add(Summary *summary, double value)
{
    if (isnan(value))
        return;

    double step = value - summary->mean;
    summary->count++;
    summary->mean += step / summary->count;
    summary->squares += step * (value - summary->mean);
}

double summary_mean(const Summary *summary)
{
    return summary->count > 0 ? summary->mean : NAN;
}

double summary_deviation(const Summary *summary)
{
    if (summary->count < 2)
        return NAN;

    return sqrt(summary->squares / (summary->count - 1));
}

void doubles_sort(double *values, size_t count)
{
    gsl_sort(values, 1, count);
}

/* A branchless binary search. It runs in the inner loops of training, where a branch on the
 * comparison would often be mispredicted, so the comparison is used as a number. */
size_t doubles_count_below(const double *sorted, size_t count, double value)
{
    if (count == 0)
        return 0;

    const double *base = sorted;
    while (count > 1) {
        size_t half = count / 2;
        base += (base[half - 1] < value) * half;
        count -= half;
    }

    return (size_t)(base - sorted) + (*base < value);
}

static int highest_first(const void *left_position, const void *right_position, void *data)
{
    const double *values = data;
    double left = values[*(const uint32_t *)left_position];
    double right = values[*(const uint32_t *)right_position];

    if (left > right)
        return -1;
    return left < right ? 1 : 0;
}

uint32_t *doubles_ranking(const double *values, size_t count)
{
    uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;

    g_qsort_with_data(order, (gint)count, sizeof *order, highest_first, (void *)values);
    return order;
}
