#include "stats/summary.h"

#include <glib.h>
#include <gsl/gsl_sort.h>
#include <math.h>

void summary_add(Summary *summary, double value)
{
    if (isnan(value))
        return;
    double step = value - summary->mean;
    summary->mean += step / ++summary->count;
    summary->squares += step * (value - summary->mean);
}

double summary_mean(const Summary *summary)
{
    return summary->count > 0 ? summary->mean : NAN;
}

double summary_deviation(const Summary *summary)
{
    return summary->count > 1 ? sqrt(summary->squares / (summary->count - 1)) : NAN;
}

void doubles_sort(double *values, size_t count)
{
    gsl_sort(values, 1, count);
}

/* The comparison only picks a pointer, which compiles to no branch to mispredict. */
size_t doubles_count_below(const double *sorted, size_t count, double value)
{
    if (count == 0)
        return 0;
    const double *base = sorted;
    for (; count > 1; count -= count / 2)
        base += (base[count / 2 - 1] < value) * (count / 2);
    return (size_t)(base - sorted) + (*base < value);
}

static int highest_first(const void *a, const void *b, void *data)
{
    const double *values = data;
    double left = values[*(const uint32_t *)a], right = values[*(const uint32_t *)b];
    return (left < right) - (left > right);
}

uint32_t *doubles_ranking(const double *values, size_t count)
{
    uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (gint)count, sizeof *order, highest_first, (void *)values);
    return order;
}
