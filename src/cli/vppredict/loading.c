#include "cli/vppredict/loading.h"

#include "base/text.h"
#include "cli/columns.h"
#include "predict/advice/bundled_model.h"
#include "predict/advice/model_table.h"
#include "predict/advice/reasons.h"

#include <string.h>

/* What vptrain writes by default. */
#define LOCAL_MODEL "model.json"

static Model *load_model_file(Cli *cli, const char *path, GError **error)
{
    Model *model = model_load(path, error);
    if (!model)
        return NULL;

    cli_note(cli, "Read %s (%s)", path, model->learner->name);
    if (json_is_true(json_at(model->provenance, "shuffled_labels")))
        warning_add(cli->warnings,
                    "%s: was trained with --shuffle-labels, so its ranking is chance; train again, "
                    "or pass --model default",
                    path);
    return model;
}

static Model *load_bundled_model(Cli *cli, const char *name, GError **error)
{
    g_autofree char *path = bundled_model_path(name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(GPtrArray) names = bundled_model_names();
        g_autofree char *list = strings_summary(names, names->len);
        g_autofree char *hint = cli_hint(name, names);
        return fail_null(error, "%s: neither a file nor one of the bundled models %s%s", name, list,
                         hint);
    }

    Model *model = model_load(path, error);
    if (model)
        cli_note(cli, "Read the bundled model %s (%s)", name, model->learner->name);
    return model;
}

static Model *load_model(Cli *cli, const char *name, GError **error)
{
    if (!name && g_file_test(LOCAL_MODEL, G_FILE_TEST_EXISTS))
        return load_model_file(cli, LOCAL_MODEL, error);
    if (!name)
        return load_bundled_model(cli, DEFAULT_MODEL, error);

    if (strpbrk(name, "./") || g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return load_model_file(cli, name, error);
    return load_bundled_model(cli, name, error);
}

static void warn_of_analyzers(Cli *cli, const Loaded *loaded, const char *table)
{
    g_autoptr(GPtrArray) analyzers = model_table_missing_analyzers(loaded->model, loaded->dataset);
    if (!analyzers->len)
        return;

    g_autofree char *names = strings_summary(analyzers, analyzers->len);
    warning_add(cli->warnings,
                "%s: the model uses analyzers that did not run: %s. Medians from training stand "
                "in; add them with vpfeat extract --analyzers or --report",
                table, names);
}

bool loaded_read(Loaded *loaded, Cli *cli, const char *model_name, GError **error)
{
    const char *table = cli->operands->pdata[0];
    loaded->model = load_model(cli, model_name, error);
    if (!loaded->model)
        return false;

    g_autoptr(GPtrArray) quoted_columns = reasons_columns(loaded->model);
    loaded->dataset = model_table_load(loaded->model, cli->operands, quoted_columns, error);
    if (!loaded->dataset)
        return false;

    if (!columns_check(cli, loaded->model, loaded->dataset, table, error))
        return false;
    warn_of_analyzers(cli, loaded, table);

    /* The facts are copied first, since preparing overwrites the cells. */
    loaded->facts = facts_new(loaded->dataset, quoted_columns);
    model_prepare(loaded->model, loaded->dataset);
    return true;
}

void loaded_clear(Loaded *loaded)
{
    facts_free(loaded->facts);
    dataset_free(loaded->dataset);
    model_free(loaded->model);
}
