/* Counts that vary more than Poisson's: the variance is mean + mean^2 / size. */
#pragma once

typedef struct {
    double mean, size;
} NegativeBinomial;

double negative_binomial_log_chance(NegativeBinomial distribution, double count);
/* The smallest count that is not exceeded with this probability. */
double negative_binomial_quantile(NegativeBinomial distribution, double probability);
