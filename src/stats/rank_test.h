#pragma once

#include <stddef.h>

typedef struct {
    double a12; /* Vargha and Delaney: the chance that a value of `a` exceeds one of `b`; ties count
                   half */
    double p;   /* Mann and Whitney, two-sided: exact up to 60 values in all, else the normal
                   approximation */
} RankTest;

RankTest rank_test(const double *a, size_t n_a, const double *b, size_t n_b);
