/* The negative binomial distribution, for counts that vary more than Poisson's. */
#pragma once

/* The variance is mean + mean^2 / size. */
typedef struct {
    double mean, size;
} NegativeBinomial;

/* The logarithm of the probability of exactly this count. */
double negative_binomial_log_pmf(NegativeBinomial distribution, double count);
/* The smallest count that is not exceeded with this probability. */
double negative_binomial_quantile(NegativeBinomial distribution, double probability);
