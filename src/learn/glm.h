/* Logistic regression; the SVM uses it too, for Platt's probabilities. */
#pragma once

#include "learn/learner.h"

/* Weights as an array of float: the intercept, then one for each column. Targets lie in 0..1. */
GArray *logistic_fit(const Matrix *matrix, const double *targets, double ridge);
/* The intercept plus the weighted columns. */
void linear_combine(const float *weights, const Matrix *matrix, double *sums);
/* A predictor that is an array of float, as a model stores it. */
json_t *weights_save(const void *predictor);
