#include "learn/explain.h"

#define IMPORTANCE_ROWS 512

/* Only what scoring reads. The caller unrefs `columns`. */
static Dataset copy_rows(const Dataset *dataset, const guint32 *rows, size_t count)
{
    Dataset copy = {.rows = count,
                    .columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (guint feature = 0; feature < dataset->columns->len; feature++) {
        GArray *column = g_array_sized_new(false, false, sizeof(float), count);
        for (size_t i = 0; i < count; i++)
            g_array_append_val(column, dataset_column(dataset, feature)[rows[i]]);
        g_ptr_array_add(copy.columns, column);
    }
    return copy;
}

/* How far each row's probability falls when `change` alters one feature; by row, then feature. */
static double *
what_if(const Model *model, const Dataset *dataset, const guint32 *rows, size_t count,
        void (*change)(float *values, size_t count, const Dataset *dataset, size_t feature))
{
    size_t width = dataset->columns->len;
    Dataset copy = copy_rows(dataset, rows, count);
    g_autofree double *before = model_score(model, &copy, 1);
    double *falls = g_new0(double, count *width);
    for (size_t feature = 0; feature < width; feature++) {
        if (!model_uses(model, feature))
            continue;
        float *values = dataset_column(&copy, feature);
        change(values, count, dataset, feature);
        g_autofree double *after = model_score(model, &copy, 1);
        for (size_t i = 0; i < count; i++) {
            falls[i * width + feature] = before[i] - after[i];
            values[i] = dataset_column(dataset, feature)[rows[i]];
        }
    }
    g_ptr_array_unref(copy.columns);
    return falls;
}

static void draw_from_other_rows(float *values, size_t count, const Dataset *dataset,
                                 size_t feature)
{
    g_autoptr(gsl_rng) random = random_new(0, 0);
    for (size_t i = 0; i < count; i++)
        values[i] = dataset_column(dataset, feature)[random_below(random, dataset->rows)];
}

static void set_to_mean(float *values, size_t count, const Dataset *dataset, size_t feature)
{
    float mean = (float)dataset_column_mean(dataset, feature);
    for (size_t i = 0; i < count; i++)
        values[i] = mean;
}

double *explain_importance(const Model *model, const Dataset *dataset)
{
    size_t count = MIN(dataset->rows, IMPORTANCE_ROWS), width = dataset->columns->len;
    guint32 rows[IMPORTANCE_ROWS] = {0};
    for (size_t i = 0; i < count; i++)
        rows[i] = i * dataset->rows / count;
    g_autofree double *falls = what_if(model, dataset, rows, count, draw_from_other_rows);
    double *importance = g_new0(double, width), total = 0;
    for (size_t i = 0; i < count * width; i++) {
        importance[i % width] += fabs(falls[i]);
        total += fabs(falls[i]);
    }
    for (size_t feature = 0; total > 0 && feature < width; feature++)
        importance[feature] /= total;
    return importance;
}

double *explain_rows(const Model *model, const Dataset *dataset, const guint32 *rows, size_t count)
{
    return what_if(model, dataset, rows, count, set_to_mean);
}
