/* Descriptive statistics, and sorting and ranking arrays of numbers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A running mean and deviation, by Welford's algorithm. Start from zeroes. NaN is passed over. */
typedef struct {
    double count, mean;
    double squares; /* the sum of the squared distances from the mean */
} Summary;

void summary_add(Summary *summary, double value);
/* NaN when there are no values, or fewer than two for the sample deviation. */
double summary_mean(const Summary *summary);
double summary_deviation(const Summary *summary);

void doubles_sort(double *values, size_t count);
/* How many of the sorted values are below `value`. */
size_t doubles_count_below(const double *sorted, size_t count, double value);
/* The positions of `values`, highest first; equal values keep their order. The caller frees it. */
uint32_t *doubles_ranking(const double *values, size_t count);
