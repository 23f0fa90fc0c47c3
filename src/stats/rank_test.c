/* All ranks here are doubled, so that the mean rank of tied values is a whole number. */
#include "stats/rank_test.h"

#include "stats/summary.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define MAX_EXACT_VALUES 60

/* The rank of each value among both samples, those of the first sample first. */
static size_t *pooled_ranks(const double *first, size_t n_first, const double *second,
                            size_t n_second)
{
    size_t count = n_first + n_second;
    g_autofree double *sorted = g_new(double, count);
    memcpy(sorted, first, n_first * sizeof *first);
    memcpy(sorted + n_first, second, n_second * sizeof *second);
    doubles_sort(sorted, count);

    size_t *ranks = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        double value = i < n_first ? first[i] : second[i - n_first];
        size_t below = doubles_count_below(sorted, count, value);
        size_t at_or_below = doubles_count_below(sorted, count, nextafter(value, INFINITY));
        ranks[i] = below + at_or_below + 1;
    }
    return ranks;
}

/* The share of all choices of `chosen` ranks whose sum is at least `offset` from the mean. */
static double exact_p(const size_t *ranks, size_t count, size_t chosen, double offset)
{
    /* ways[size * n_sums + sum] counts the choices of `size` ranks that add up to `sum`. */
    size_t n_sums = count * (count + 1) + 1;
    g_autofree double *ways = g_new0(double, (chosen + 1) * n_sums);
    ways[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t size = chosen; size > 0; size--)
            for (size_t sum = ranks[i]; sum < n_sums; sum++)
                ways[size * n_sums + sum] += ways[(size - 1) * n_sums + sum - ranks[i]];

    double mean_sum = (double)(chosen * (count + 1));
    double extreme = 0;
    double all = 0;
    for (size_t sum = 0; sum < n_sums; sum++) {
        all += ways[chosen * n_sums + sum];
        if (fabs((double)sum - mean_sum) >= offset)
            extreme += ways[chosen * n_sums + sum];
    }

    return extreme / all;
}

/* The normal approximation, with a continuity correction of half a rank. */
static double approximate_p(double offset, double deviation)
{
    if (!(deviation > 0))
        return 1;

    return erfc(MAX(offset - 1, 0) / deviation / M_SQRT2);
}

RankTest rank_test(const double *first, size_t n_first, const double *second, size_t n_second)
{
    size_t count = n_first + n_second;
    g_autofree size_t *ranks = pooled_ranks(first, n_first, second, n_second);

    /* How far the first sample's rank sum lies above its mean. The variance comes from the ranks
     * themselves, which corrects it for ties. */
    double excess = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double centred = (double)ranks[i] - (double)(count + 1);
        if (i < n_first)
            excess += centred;
        squares += centred * centred;
    }
    double deviation = sqrt(squares * n_first * n_second / count / (count - 1));

    RankTest test = {.a12 = 0.5 + excess / 2 / n_first / n_second};
    if (count <= MAX_EXACT_VALUES)
        test.p = exact_p(ranks, count, n_first, fabs(excess));
    else
        test.p = approximate_p(fabs(excess), deviation);
    return test;
}
