/* Green Fuzzing, sections 4.2.2 and 4.2.3: drop uninformative and redundant features, and scale the
 * rest to 0..1. It is fitted on the rows that a model trains on, and on no others. */
#pragma once

#include "learn/dataset.h"

typedef struct {
    guint32 feature;
    float fill; /* the median, for empty cells */
    float low, range;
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

/* An array of KeptFeature. With `eliminate` off, only constant features go. */
GArray *preprocess_fit(const Dataset *dataset, const guint32 *rows, size_t count, bool eliminate);
/* The caller frees `values`. */
Matrix preprocess_apply(const GArray *kept, const Dataset *dataset, const guint32 *rows,
                        size_t count);
