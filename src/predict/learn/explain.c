#include "predict/learn/explain.h"

#include "stats/summary.h"

/* Importance is measured on this many rows, spread evenly over the table. */
#define IMPORTANCE_ROWS 512

/* Overwrites `count` values of a feature. */
typedef void (*Perturbation)(float *values, size_t count, const Dataset *dataset, size_t feature);

/* Copies only what scoring reads. The caller unrefs `columns`. */
static Dataset copy_rows(const Dataset *dataset, const guint32 *rows, size_t count)
{
    Dataset copy = {
        .rows = count,
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
    };

    for (guint feature = 0; feature < dataset->columns->len; feature++) {
        const float *values = dataset_column(dataset, feature);
        GArray *column = g_array_sized_new(false, false, sizeof(float), count);
        for (size_t i = 0; i < count; i++)
            g_array_append_val(column, values[rows[i]]);
        g_ptr_array_add(copy.columns, column);
    }
    return copy;
}

/* How far each row's probability drops when one feature is perturbed; by row, then by feature. */
static double *measure_drops(const Model *model, const Dataset *dataset, const guint32 *rows,
                             size_t count, Perturbation perturb)
{
    size_t width = dataset->columns->len;
    size_t cells = count * width;
    double *drops = g_new0(double, cells);

    Dataset copy = copy_rows(dataset, rows, count);
    g_autofree double *before = model_score(model, &copy, 1);

    for (size_t feature = 0; feature < width; feature++) {
        if (!model_uses(model, feature))
            continue;

        float *values = dataset_column(&copy, feature);
        perturb(values, count, dataset, feature);
        g_autofree double *after = model_score(model, &copy, 1);
        for (size_t i = 0; i < count; i++)
            drops[i * width + feature] = before[i] - after[i];

        const float *originals = dataset_column(dataset, feature);
        for (size_t i = 0; i < count; i++)
            values[i] = originals[rows[i]];
    }

    g_ptr_array_unref(copy.columns);
    return drops;
}

static void draw_from_other_rows(float *values, size_t count, const Dataset *dataset,
                                 size_t feature)
{
    g_autoptr(gsl_rng) random = random_new(0, 0);
    const float *column = dataset_column(dataset, feature);
    for (size_t i = 0; i < count; i++)
        values[i] = column[random_below(random, dataset->rows)];
}

static void set_to_mean(float *values, size_t count, const Dataset *dataset, size_t feature)
{
    float mean = (float)dataset_column_mean(dataset, feature);
    for (size_t i = 0; i < count; i++)
        values[i] = mean;
}

double *explain_importance(const Model *model, const Dataset *dataset)
{
    size_t count = MIN(dataset->rows, IMPORTANCE_ROWS);
    guint32 rows[IMPORTANCE_ROWS] = {0};
    for (size_t i = 0; i < count; i++)
        rows[i] = i * dataset->rows / count;

    g_autofree double *drops = measure_drops(model, dataset, rows, count, draw_from_other_rows);

    size_t width = dataset->columns->len;
    double *importance = g_new0(double, width);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t feature = 0; feature < width; feature++) {
            double change = fabs(drops[i * width + feature]);
            importance[feature] += change;
            total += change;
        }
    }

    if (total > 0)
        for (size_t feature = 0; feature < width; feature++)
            importance[feature] /= total;
    return importance;
}

GPtrArray *explain_top_features(const GPtrArray *features, const double *importance, size_t most,
                                double *shares)
{
    g_autofree guint32 *order = doubles_ranking(importance, features->len);
    size_t count = MIN(most, features->len);
    GPtrArray *names = g_ptr_array_new();

    for (size_t i = 0; i < count && importance[order[i]] > 0; i++) {
        g_ptr_array_add(names, features->pdata[order[i]]);
        shares[i] = importance[order[i]];
    }
    return names;
}

double *explain_rows(const Model *model, const Dataset *dataset, const guint32 *rows, size_t count)
{
    return measure_drops(model, dataset, rows, count, set_to_mean);
}
