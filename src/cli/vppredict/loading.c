#include "cli/vppredict/loading.h"

#include "advice/reasons.h"
#include "base/table.h"
#include "cli/columns.h"
#include "features/catalogue.h"

#include <string.h>

/* The default model reads columns that older tables lack. They keep the ranking that they had. */
static const char *default_model(const char *path)
{
    if (g_file_test("model.json", G_FILE_TEST_EXISTS))
        return "model.json";

    /* A pipe can be read only once. */
    g_autoptr(TableReader) table = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                       ? table_open(path, "loc|function|is_vuln", NULL)
                                       : NULL;
    return table && table_column(table, "folder_reader_flow") < 0 ? "default-1" : "default";
}

static Model *load_model(Cli *cli, const char *given, GError **error)
{
    const char *name = given ? given : default_model(cli->operands->pdata[0]);
    bool is_file = (given || !g_str_has_prefix(name, "default")) &&
                   (strpbrk(name, "./") || g_file_test(name, G_FILE_TEST_IS_REGULAR));
    g_autofree char *folder = bundled_path("models");
    g_autofree char *path =
        is_file ? g_strdup(name) : g_strconcat(folder, "/", name, ".json.gz", NULL);
    if (!is_file && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(GPtrArray) paths = folder_glob(folder, "*.json.gz");
        g_autoptr(GPtrArray) names = strings_new();
        for (guint i = 0; i < paths->len; i++)
            strings_add(names, g_strdelimit((char *)path_name(paths->pdata[i]), ".", '\0'));

        g_autofree char *list = strings_summary(names, names->len);
        g_autofree char *hint = cli_hint(name, names);
        return fail_null(error, "%s: neither a file nor one of the bundled models %s%s", name, list,
                         hint);
    }
    Model *model = model_load(path, error);
    if (model)
        cli_say(cli, "Read %s%s (%s)", is_file ? "" : "the bundled model ", name,
                model->learner->name);
    return model;
}

/* What is missing when this column is, or NULL for one that may well be empty. */
static const char *needed_analyzer(const char *column)
{
    const Feature *feature = feature_named(column);
    if (!feature)
        return column;
    return !feature->tools               ? NULL
           : strchr(feature->tools, ' ') ? "any of the paper's five"
                                         : feature->tools;
}

static void warn_of_analyzers(Cli *cli, const Model *model, const Dataset *dataset,
                              const char *table)
{
    g_autoptr(GPtrArray) analyzers = g_ptr_array_new();
    for (guint i = 0; i < model->features->len; i++) {
        const char *column = model->features->pdata[i];
        if (!model_uses(model, i))
            continue;
        const char *analyzer = dataset_column_is_empty(dataset, i) ? needed_analyzer(column) : NULL;
        if (analyzer && strings_find(analyzers, analyzer) < 0)
            g_ptr_array_add(analyzers, (char *)analyzer);
    }
    g_autofree char *names = strings_summary(analyzers, analyzers->len);
    if (analyzers->len)
        warning_add(cli->warnings,
                    "%s: the model uses analyzers that did not run: %s. Medians from training "
                    "stand in; add them with vpfeat extract --analyzers or --report",
                    table, names);
}

bool loaded_read(Loaded *loaded, Cli *cli, const char *model, GError **error)
{
    if (!(loaded->model = load_model(cli, model, error)))
        return false;

    /* A model finds its features by position, so they come first. */
    g_autoptr(GPtrArray) told = reasons_columns(loaded->model);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_ptr_array_extend(columns, loaded->model->features, NULL, NULL);
    for (guint i = 0; i < told->len; i++)
        if (strings_find(columns, told->pdata[i]) < 0)
            g_ptr_array_add(columns, told->pdata[i]);

    loaded->dataset = dataset_load(cli->operands, columns, false, error);
    if (!loaded->dataset ||
        !columns_check(cli, loaded->model, loaded->dataset, cli->operands->pdata[0], error))
        return false;
    warn_of_analyzers(cli, loaded->model, loaded->dataset, cli->operands->pdata[0]);

    loaded->facts = facts_new(loaded->dataset, told);
    model_prepare(loaded->model, loaded->dataset);
    return true;
}

void loaded_clear(Loaded *loaded)
{
    facts_free(loaded->facts);
    dataset_free(loaded->dataset);
    model_free(loaded->model);
}
