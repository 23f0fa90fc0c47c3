/* Logistic regression, and the parts of it that the perceptron and the SVM use too. */
#pragma once

#include "predict/learn/learner.h"

/* Returns the weights as an array of float: the intercept, then one for each column. Targets lie
 * in 0..1, and `ridge` is the strength of the L2 penalty. */
GArray *logistic_fit(const Matrix *matrix, const double *targets, double ridge);

/* For each row, the intercept plus the weighted columns. */
void linear_combine(const float *weights, const Matrix *matrix, double *sums);

/* A Learner's `save` and `free`, for a predictor that is an array of float. */
json_t *weights_save(const void *predictor);
void weights_free(void *predictor);
