#include "stats/negative_binomial.h"

#include <math.h>

#define LARGEST_COUNT 1000000

/* Plain lgamma writes a global, and so is not safe in threads. */
static double log_gamma(double value)
{
    int sign;
    return lgamma_r(value, &sign);
}

double negative_binomial_log_pmf(NegativeBinomial distribution, double count)
{
    double mean = distribution.mean;
    double size = distribution.size;

    double log_chance_of_zero = -size * log1p(mean / size);
    if (count == 0)
        return log_chance_of_zero;

    return log_chance_of_zero + count * log(mean / (mean + size)) + log_gamma(count + size) -
           log_gamma(size) - log_gamma(count + 1);
}

double negative_binomial_quantile(NegativeBinomial distribution, double probability)
{
    double cumulative = 0;

    for (int count = 0; count < LARGEST_COUNT; count++) {
        cumulative += exp(negative_binomial_log_pmf(distribution, count));
        if (cumulative >= probability)
            return count;
    }
    return LARGEST_COUNT;
}
