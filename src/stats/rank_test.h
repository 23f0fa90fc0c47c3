/* Whether one sample tends to exceed another: the Mann-Whitney U test, with an effect size. */
#pragma once

#include <stddef.h>

typedef struct {
    /* Vargha and Delaney's A12: the chance that a value of the first sample exceeds one of the
     * second. Ties count half. */
    double a12;
    /* Two-sided. Exact for up to 60 values in all, else by the normal approximation. */
    double p;
} RankTest;

RankTest rank_test(const double *first, size_t n_first, const double *second, size_t n_second);
