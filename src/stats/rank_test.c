#include "stats/rank_test.h"

#include "stats/summary.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define MAX_EXACT 60

/* The share of all choices of `chosen` ranks whose sum is at least `offset` from the mean. */
static double exact_p(const size_t *ranks, size_t count, size_t chosen, double offset)
{
    size_t width = count * (count + 1) + 1;
    g_autofree double *ways = g_new0(double, (chosen + 1) * width);
    ways[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t size = chosen; size > 0; size--)
            for (size_t sum = ranks[i]; sum < width; sum++)
                ways[size * width + sum] += ways[(size - 1) * width + sum - ranks[i]];
    double extreme = 0, all = 0;
    for (size_t sum = 0; sum < width; sum++) {
        all += ways[chosen * width + sum];
        extreme += fabs((double)sum - (double)(chosen * (count + 1))) >= offset
                       ? ways[chosen * width + sum]
                       : 0;
    }
    return extreme / all;
}

/* Ranks are doubled, so that those of ties stay whole. */
RankTest rank_test(const double *a, size_t n_a, const double *b, size_t n_b)
{
    size_t count = n_a + n_b;
    g_autofree double *sorted = g_new(double, count);
    memcpy(sorted, a, n_a * sizeof *a);
    memcpy(sorted + n_a, b, n_b * sizeof *b);
    doubles_sort(sorted, count);
    g_autofree size_t *ranks = g_new(size_t, count);
    double lead = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double value = i < n_a ? a[i] : b[i - n_a];
        ranks[i] = doubles_count_below(sorted, count, value) +
                   doubles_count_below(sorted, count, nextafter(value, INFINITY)) + 1;
        double centred = (double)ranks[i] - (double)(count + 1);
        lead += i < n_a ? centred : 0;
        squares += centred * centred;
    }
    double deviation = sqrt(squares * n_a * n_b / count / (count - 1));
    double p = count <= MAX_EXACT ? exact_p(ranks, count, n_a, fabs(lead))
               : deviation > 0    ? erfc(MAX(fabs(lead) - 1, 0) / deviation / M_SQRT2)
                                  : 1;
    return (RankTest){0.5 + lead / 2 / n_a / n_b, p};
}
