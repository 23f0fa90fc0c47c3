#include "cli/columns.h"

#include "predict/features/catalogue.h"

#define MAX_COLUMNS_SHOWN 3

bool columns_check(Cli *cli, const Model *model, const Dataset *dataset, const char *table,
                   GError **error)
{
    g_autoptr(GPtrArray) newer = g_ptr_array_new();

    for (guint i = 0; i < model->features->len; i++) {
        char *column = model->features->pdata[i];
        bool is_of_analyzer = !feature_named(column) && g_str_has_suffix(column, "_lines");
        if (!model_uses(model, i) || strings_find(dataset->absent, column) < 0 || is_of_analyzer)
            continue;

        if (!feature_is_added(column))
            return fail(error,
                        "%s: the column '%s', which the model needs, is missing; extract the table "
                        "again, or choose another --model",
                        table, column);
        g_ptr_array_add(newer, column);
    }

    if (newer->len) {
        g_autofree char *names = strings_summary(newer, MAX_COLUMNS_SHOWN);
        warning_add(cli->warnings,
                    "%s: lacks %s, so medians from training stand in; extract the table again",
                    table, names);
    }
    return true;
}
