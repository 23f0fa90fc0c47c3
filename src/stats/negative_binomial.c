#include "stats/negative_binomial.h"

#include <math.h>

#define LARGEST_COUNT 1000000

double negative_binomial_log_chance(NegativeBinomial d, double count)
{
    int sign;
    double of_none = -d.size * log1p(d.mean / d.size);
    if (count == 0)
        return of_none;

    return of_none + count * log(d.mean / (d.mean + d.size)) + lgamma_r(count + d.size, &sign) -
           lgamma_r(d.size, &sign) - lgamma_r(count + 1, &sign);
}

double negative_binomial_quantile(NegativeBinomial d, double probability)
{
    double below = 0;

    for (int count = 0; count < LARGEST_COUNT; count++) {
        below += exp(negative_binomial_log_chance(d, count));
        if (below >= probability)
            return count;
    }
    return LARGEST_COUNT;
}
