/* Green Fuzzing, sections 4.2.2 and 4.2.3: drop uninformative and redundant features, and scale the
 * rest to 0..1. It is fitted on the rows that a model trains on, and on no others. */
#pragma once

#include "predict/learn/dataset.h"

/* A feature that a predictor reads, and how its values are scaled. */
typedef struct {
    guint32 feature;
    float fill;       /* the median, for empty cells */
    float low, range; /* for min-max scaling */
} KeptFeature;

/* Rows by features, stored column by column. */
typedef struct {
    size_t rows, width;
    float *values;
} Matrix;

static inline float *matrix_column(const Matrix *matrix, size_t column)
{
    return matrix->values + column * matrix->rows;
}

/* An array of KeptFeature. With `eliminate` off, only constant features are dropped. */
GArray *preprocess_fit(const Dataset *dataset, const guint32 *rows, size_t count, bool eliminate);
/* The kept features of `rows`, scaled. The caller frees `values`. */
Matrix preprocess_apply(const GArray *kept, const Dataset *dataset, const guint32 *rows,
                        size_t count);
