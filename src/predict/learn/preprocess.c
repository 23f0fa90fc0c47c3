#include "predict/learn/preprocess.h"

#include "stats/summary.h"

#include <math.h>

/* These are the defaults of R's caret, which made the paper's figures. The paper's text departs
 * from them: it gives 0.8 for the correlation. */
#define MAX_CORRELATION 0.9
#define MAX_FREQUENCY_RATIO 19
#define MIN_DISTINCT_SHARE 0.1

/* A feature with no larger range counts as constant. */
#define MIN_RANGE 1e-20
/* A row that was not trained on may scale to far outside 0..1, but must stay finite. */
#define MAX_SCALED 1e6f

/* caret's nearZeroVar: one value far outnumbers the next, and few values are distinct. */
static bool has_near_zero_variance(const double *sorted, size_t count)
{
    size_t distinct = 0;
    size_t longest_run = 0;
    size_t second_longest_run = 0;

    for (size_t start = 0; start < count;) {
        size_t run = 1;
        while (start + run < count && sorted[start + run] == sorted[start])
            run++;

        second_longest_run = MAX(second_longest_run, MIN(longest_run, run));
        longest_run = MAX(longest_run, run);
        distinct++;
        start += run;
    }

    return longest_run > MAX_FREQUENCY_RATIO * second_longest_run &&
           distinct <= MIN_DISTINCT_SHARE * count;
}

/* Gives the values a mean of 0 and a length of 1, so that a dot product is a correlation. */
static void normalize(float *values, size_t count)
{
    Summary summary = {0};
    for (size_t i = 0; i < count; i++)
        summary_add(&summary, values[i]);

    for (size_t i = 0; i < count; i++)
        values[i] = (float)((values[i] - summary.mean) / sqrt(summary.squares));
}

static double dot_product(const float *left, const float *right, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}

/* The absolute Pearson correlations of all pairs of columns, as a square with 0 on its diagonal.
 * Overwrites the matrix. */
static double *correlate_columns(Matrix *matrix)
{
    size_t width = matrix->width;
    for (size_t i = 0; i < width; i++)
        normalize(matrix_column(matrix, i), matrix->rows);

    size_t pairs = width * width;
    double *correlations = g_new0(double, pairs);
    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j < i; j++) {
            double correlation =
                dot_product(matrix_column(matrix, i), matrix_column(matrix, j), matrix->rows);
            correlations[i * width + j] = fabs(correlation);
            correlations[j * width + i] = fabs(correlation);
        }
    }
    return correlations;
}

/* Of the most correlated pair, finds the feature that is more like all the others. False when no
 * pair is too correlated. */
static bool find_redundant(const double *correlations, size_t width, size_t *redundant)
{
    if (width < 2)
        return false;

    size_t worst = 0;
    for (size_t pair = 0; pair < width * width; pair++)
        if (correlations[pair] > correlations[worst])
            worst = pair;
    if (correlations[worst] <= MAX_CORRELATION)
        return false;

    size_t first = worst / width;
    size_t second = worst % width;
    double difference = 0;
    for (size_t other = 0; other < width; other++)
        difference += correlations[first * width + other] - correlations[second * width + other];

    *redundant = difference > 0 ? first : second;
    return true;
}

/* `matrix` has a column for each of `kept`, and is overwritten. */
static void drop_correlated(GArray *kept, Matrix *matrix)
{
    size_t width = kept->len;
    g_autofree double *correlations = correlate_columns(matrix);
    g_autofree bool *is_dropped = g_new0(bool, width);

    size_t redundant;
    while (find_redundant(correlations, width, &redundant)) {
        is_dropped[redundant] = true;
        for (size_t other = 0; other < width; other++) {
            correlations[redundant * width + other] = 0;
            correlations[other * width + redundant] = 0;
        }
    }

    /* Going backwards keeps the earlier positions valid. */
    for (size_t i = width; i-- > 0;)
        if (is_dropped[i])
            g_array_remove_index(kept, i);
}

/* Puts the cells of `rows` that are not empty into `sorted`, and returns how many they are. */
static size_t sort_present(const float *values, const guint32 *rows, size_t count, double *sorted)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[rows[i]]))
            sorted[present++] = values[rows[i]];

    doubles_sort(sorted, present);
    return present;
}

GArray *preprocess_fit(const Dataset *dataset, const guint32 *rows, size_t count, bool eliminate)
{
    GArray *kept = g_array_new(false, false, sizeof(KeptFeature));
    g_autofree double *sorted = g_new(double, count);

    for (guint32 feature = 0; feature < dataset->columns->len; feature++) {
        size_t present = sort_present(dataset_column(dataset, feature), rows, count, sorted);
        if (present == 0)
            continue;

        double range = sorted[present - 1] - sorted[0];
        if (!(range > MIN_RANGE))
            continue;
        if (eliminate && has_near_zero_variance(sorted, present))
            continue;

        KeptFeature entry = {
            .feature = feature,
            .fill = (float)sorted[present / 2],
            .low = (float)sorted[0],
            .range = (float)range,
        };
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
    size_t cells = count * kept->len;
    Matrix matrix = {.rows = count, .width = kept->len, .values = g_new(float, cells)};

    for (guint column = 0; column < kept->len; column++) {
        KeptFeature entry = g_array_index(kept, KeptFeature, column);
        const float *from = dataset_column(dataset, entry.feature);
        float *to = matrix_column(&matrix, column);

        for (size_t i = 0; i < count; i++) {
            float cell = from[rows[i]];
            float filled = isnan(cell) ? entry.fill : cell;
            float scaled = (filled - entry.low) / entry.range;
            to[i] = CLAMP(scaled, -MAX_SCALED, MAX_SCALED);
        }
    }
    return matrix;
}
