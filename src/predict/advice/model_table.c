#include "predict/advice/model_table.h"

#include "base/text.h"
#include "predict/features/catalogue.h"

#include <string.h>

Dataset *model_table_load(const Model *model, const GPtrArray *paths, const GPtrArray *more_columns,
                          GError **error)
{
    /* A model finds its features by position, so they come first. */
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_extend(columns, model->features, NULL, NULL);
    for (guint i = 0; i < more_columns->len; i++)
        if (strings_find(columns, more_columns->pdata[i]) < 0)
            g_ptr_array_add(columns, more_columns->pdata[i]);

    return dataset_load(paths, columns, false, error);
}

/* What did not run if this column is empty, or NULL for a column that may well be empty. One that
 * is not in the catalogue stands for itself. */
static const char *needed_analyzer(const char *column)
{
    const Feature *feature = feature_named(column);
    if (!feature)
        return column;

    bool has_several_tools = feature->tools && strchr(feature->tools, ' ');
    return has_several_tools ? "any of the paper's five" : feature->tools;
}

GPtrArray *model_table_missing_analyzers(const Model *model, const Dataset *dataset)
{
    GPtrArray *analyzers = g_ptr_array_new();

    for (guint i = 0; i < model->features->len; i++) {
        if (!model_uses(model, i) || !dataset_column_is_empty(dataset, i))
            continue;

        const char *analyzer = needed_analyzer(model->features->pdata[i]);
        if (analyzer && strings_find(analyzers, analyzer) < 0)
            g_ptr_array_add(analyzers, (char *)analyzer);
    }
    return analyzers;
}
