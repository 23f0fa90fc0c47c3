#include "cli/vptrain/loading.h"

#include "base/text.h"
#include "cli/columns.h"
#include "predict/features/catalogue.h"

#define TABLES_NAMED 3
#define FEATURES_NAMED 4

static char *hint_for_column(const char *column)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (size_t i = 0; i < n_features; i++)
        if (!g_str_equal(feature_catalogue[i].name, column))
            g_ptr_array_add(others, (char *)feature_catalogue[i].name);

    return cli_hint(column, others);
}

/* An older table may lack what `source` stands for today, but not a column that `list`, the value
 * of --features, names. */
static bool check_columns(const Dataset *dataset, const char *list, const char *tables,
                          GError **error)
{
    g_autofree char *named = g_ascii_strdown(list ? list : "", -1);
    g_strdelimit(named, ",", ' ');

    for (guint i = 0; i < dataset->absent->len; i++) {
        const char *column = dataset->absent->pdata[i];
        if (feature_is_added(column) && !text_is_one_of(column, named))
            continue;

        g_autofree char *hint = hint_for_column(column);
        return fail(error, "%s: the column '%s' is missing%s", tables, column, hint);
    }
    return true;
}

static void say_left_out(Cli *cli, const char *reason, const GPtrArray *features)
{
    if (!features->len)
        return;

    g_autofree char *names = strings_summary(features, FEATURES_NAMED);
    cli_note(cli, "Left out as %s: %s", reason, names);
}

static bool check_features_vary(Cli *cli, const Dataset *dataset, const char *tables,
                                GError **error)
{
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    g_autoptr(GPtrArray) constant = g_ptr_array_new();
    for (guint i = 0; i < dataset->features->len; i++) {
        if (dataset_column_is_empty(dataset, i))
            g_ptr_array_add(empty, dataset->features->pdata[i]);
        else if (!dataset_column_varies(dataset, i))
            g_ptr_array_add(constant, dataset->features->pdata[i]);
    }

    if (empty->len + constant->len == dataset->features->len)
        return fail(error,
                    "%s: every feature is constant or empty, so there is nothing to learn from",
                    tables);

    say_left_out(cli, "empty", empty);
    say_left_out(cli, "constant", constant);
    return true;
}

static GPtrArray *training_paths(Cli *cli, GError **error)
{
    if (cli->operands->len)
        return g_ptr_array_ref(cli->operands);

    g_autofree char *corpus = bundled_path("features");
    return path_files(corpus, error);
}

/* What messages call the training tables. */
static char *describe_tables(const Cli *cli)
{
    if (cli->operands->len)
        return strings_summary(cli->operands, TABLES_NAMED);
    return g_strdup("the bundled corpus");
}

Dataset *load_training_tables(Cli *cli, const Options *options, guint64 seed, GError **error)
{
    g_autoptr(GPtrArray) paths = training_paths(cli, error);
    if (!paths)
        return NULL;

    g_autoptr(GPtrArray) features = options_features(options);
    g_autoptr(Dataset) dataset = dataset_load(paths, features, true, error);
    if (!dataset)
        return NULL;

    g_autofree char *tables = describe_tables(cli);
    cli_note(cli, "Read %s: %zu functions, %zu vulnerable; projects: %u, features: %u", tables,
             dataset->rows, dataset_positives(dataset), dataset->subjects->len,
             dataset->features->len);
    if (options->shuffle_labels)
        dataset_shuffle_labels(dataset, seed);

    if (!check_columns(dataset, options->features, tables, error))
        return NULL;
    if (!check_features_vary(cli, dataset, tables, error))
        return NULL;
    return g_steal_pointer(&dataset);
}

Dataset *load_test_tables(Cli *cli, const Options *options, const Model *model, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();
    for (size_t i = 0; options->tests[i]; i++)
        strings_add(paths, options->tests[i]);

    g_autoptr(Dataset) dataset = dataset_load(paths, model->features, true, error);
    if (!dataset)
        return NULL;

    if (!columns_check(cli, model, dataset, options->tests[0], error))
        return NULL;
    return g_steal_pointer(&dataset);
}
