/* vptrain: trains a model on labelled tables, and reports how well it does. */
#include "cli/dispatch.h"
#include "cli/vptrain/html.h"
#include "cli/vptrain/loading.h"
#include "cli/vptrain/metrics.h"
#include "cli/vptrain/options.h"
#include "cli/vptrain/summary.h"
#include "predict/learn/explain.h"

#include <gsl/gsl_errno.h>

static char *describe_scheme(Scheme scheme, const Folds *folds)
{
    if (folds->by_subject)
        return g_strdup_printf("With each of %zu projects left out in turn", folds->count);
    return g_strdup_printf("Cross-validated in %zu folds x %zu repeats", scheme.folds,
                           scheme.repeats);
}

static bool write_model(Cli *cli, const Options *options, Model *model, GError **error)
{
    if (options->shuffle_labels) {
        json_object_set_new(model->provenance, "shuffled_labels", json_true());
        cli_say(cli, "The labels were shuffled, so this model knows nothing. An AUC far above 0.5 "
                     "would show a leak.");
    } else if (!g_str_equal(cli->output, "-")) {
        cli_say(cli, "Next, vppredict --model %s ranks a project's functions with it.",
                cli->output);
    }

    return cli_write(cli, cli->output, model_to_json(model), error);
}

static bool write_outputs(Cli *cli, const Options *options, const Results *results, GError **error)
{
    summary_show(cli, results);

    if (!write_model(cli, options, results->training->model, error))
        return false;

    const char *metrics_path = options->metrics ? options->metrics : "metrics.csv";
    if (!cli_write(cli, metrics_path, metrics_table(results->training), error))
        return false;

    if (!options->html)
        return true;
    return cli_write(cli, options->html, html_page(results), error);
}

static bool train(Cli *cli, const Options *options, const TrainingPlan *plan, Dataset *dataset,
                  GError **error)
{
    g_autoptr(Folds) folds = folds_new(dataset, plan->scheme, plan->recipe.seed, error);
    if (!folds) {
        if (cli->operands->len)
            g_prefix_error(error, "%s: ", (char *)cli->operands->pdata[0]);
        return false;
    }

    g_autoptr(Training) training = training_run(plan, dataset, folds, cli->jobs, error);
    if (!training)
        return false;

    /* The test table is read only after every choice is made. The results borrow its names. */
    g_autoptr(Dataset) test_dataset = NULL;
    if (options->tests) {
        test_dataset = load_test_tables(cli, options, training->model, error);
        if (!test_dataset)
            return false;
        if (!training_test(training, test_dataset, plan->recipe.seed, cli->jobs, error))
            return false;
    }

    g_autofree double *importance = explain_importance(training->model, dataset);
    g_autofree char *scheme = describe_scheme(plan->scheme, folds);
    Results results = {.training = training, .scheme = scheme, .importance = importance};
    return write_outputs(cli, options, &results, error);
}

static bool run(Cli *cli, GError **error)
{
    Options options = {0};
    if (!options_parse(cli, &options, error))
        return false;

    g_auto(TrainingPlan) plan = {0};
    if (!options_make_plan(&options, &plan, error))
        return false;

    g_autoptr(Dataset) dataset = load_training_tables(cli, &options, plan.recipe.seed, error);
    if (!dataset)
        return false;

    return train(cli, &options, &plan, dataset, error);
}

int main(int argc, char **argv)
{
    static const Command command = {
        .operands = "[TABLE]...",
        .summary = "Train and evaluate a model on labelled tables (default: the bundled corpus).\n"
                   "The defaults below are the paper's, and hold when you name both a table and "
                   "--model. Otherwise\n"
                   "they are --scale project --sampling subject --eliminate no, and on the corpus "
                   "--features source.",
        .example = "vptrain --model gbm --cv 10x5",
        .run = run,
    };

    /* GSL would abort on a matrix that it cannot decompose, which the fit handles itself. */
    gsl_set_error_handler_off();
    return cli_main("vptrain", NULL, &command, 1, argc, argv);
}
