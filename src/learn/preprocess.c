#include "learn/preprocess.h"

#include "stats/summary.h"

#include <math.h>

/* caret's defaults, which made the paper's figures; its text says 0.8 for the correlation. */
#define MAX_CORRELATION 0.9
#define MAX_FREQUENCY_RATIO 19
#define MIN_DISTINCT_SHARE 0.1

static bool has_near_zero_variance(const double *sorted, size_t count)
{
    size_t distinct = 0, commonest = 0, second = 0;
    for (size_t start = 0, end; start < count; start = end, distinct++) {
        for (end = start; end < count && sorted[end] == sorted[start];)
            end++;
        second = MAX(second, MIN(commonest, end - start));
        commonest = MAX(commonest, end - start);
    }
    return commonest > MAX_FREQUENCY_RATIO * second && distinct <= MIN_DISTINCT_SHARE * count;
}

/* Absolute Pearson correlations of all pairs. Overwrites the matrix. */
static double *correlations(Matrix *matrix)
{
    size_t width = matrix->width;
    for (size_t i = 0; i < width; i++) {
        float *values = matrix_column(matrix, i);
        Summary summary = {0};
        for (size_t row = 0; row < matrix->rows; row++)
            summary_add(&summary, values[row]);
        for (size_t row = 0; row < matrix->rows; row++)
            values[row] = (float)((values[row] - summary.mean) / sqrt(summary.squares));
    }
    double *result = g_new0(double, width *width);
    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j < i; j++) {
            const float *a = matrix_column(matrix, i), *b = matrix_column(matrix, j);
            double sum = 0;
            for (size_t row = 0; row < matrix->rows; row++)
                sum += a[row] * b[row];
            result[i * width + j] = result[j * width + i] = fabs(sum);
        }
    return result;
}

/* Of the most correlated pair, the feature that is more like all the others goes. */
static void drop_correlated(GArray *kept, Matrix *matrix)
{
    size_t width = kept->len;
    g_autofree double *correlation = correlations(matrix);
    g_autofree bool *dropped = g_new0(bool, width);
    while (width > 1) {
        size_t worst = 0;
        for (size_t pair = 0; pair < width * width; pair++)
            worst = correlation[pair] > correlation[worst] ? pair : worst;
        if (correlation[worst] <= MAX_CORRELATION)
            break;
        size_t a = worst / width, b = worst % width;
        double lead_of_a = 0;
        for (size_t other = 0; other < width; other++)
            lead_of_a += correlation[a * width + other] - correlation[b * width + other];
        size_t victim = lead_of_a > 0 ? a : b;
        dropped[victim] = true;
        for (size_t other = 0; other < width; other++)
            correlation[victim * width + other] = correlation[other * width + victim] = 0;
    }
    for (size_t i = width; i-- > 0;)
        if (dropped[i])
            g_array_remove_index(kept, i);
}

GArray *preprocess_fit(const Dataset *dataset, const guint32 *rows, size_t count, bool eliminate)
{
    GArray *kept = g_array_new(false, false, sizeof(KeptFeature));
    g_autofree double *sorted = g_new(double, count);
    for (guint32 feature = 0; feature < dataset->columns->len; feature++) {
        const float *values = dataset_column(dataset, feature);
        size_t present = 0;
        for (size_t i = 0; i < count; i++)
            if (!isnan(values[rows[i]]))
                sorted[present++] = values[rows[i]];
        doubles_sort(sorted, present);
        if (present == 0 || !(sorted[present - 1] - sorted[0] > 1e-20) ||
            (eliminate && has_near_zero_variance(sorted, present)))
            continue;
        KeptFeature entry = {feature, (float)sorted[present / 2], (float)sorted[0],
                             (float)(sorted[present - 1] - sorted[0])};
        g_array_append_val(kept, entry);
    }
    if (eliminate) {
        Matrix matrix = preprocess_apply(kept, dataset, rows, count);
        drop_correlated(kept, &matrix);
        g_free(matrix.values);
    }
    return kept;
}

Matrix preprocess_apply(const GArray *kept, const Dataset *dataset, const guint32 *rows,
                        size_t count)
{
    Matrix matrix = {count, kept->len, g_new(float, count * kept->len)};
    for (guint i = 0; i < kept->len; i++) {
        KeptFeature entry = g_array_index(kept, KeptFeature, i);
        const float *from = dataset_column(dataset, entry.feature);
        float *to = matrix_column(&matrix, i);
        for (size_t row = 0; row < count; row++) {
            float scaled =
                ((isnan(from[rows[row]]) ? entry.fill : from[rows[row]]) - entry.low) / entry.range;
            to[row] = CLAMP(scaled, -1e6f, 1e6f);
        }
    }
    return matrix;
}
