#include "cli/vptrain/summary.h"

#include "predict/learn/explain.h"

#define FEATURES_SHOWN 5

static void show_evaluations(Cli *cli, const char *title, const GPtrArray *evaluations)
{
    g_autoptr(Grid) scores = results_score_grid(evaluations);
    cli_say(cli, "%s:", title);
    cli_show(cli, scores);

    g_autoptr(Grid) rates = results_rate_grid(evaluations);
    cli_say(cli, "True/false positive rates, in percent:");
    cli_show(cli, rates);
}

static void show_importance(Cli *cli, const Results *results)
{
    const Training *training = results->training;
    double shares[FEATURES_SHOWN];
    g_autoptr(GPtrArray) names = explain_top_features(training->model->features,
                                                      results->importance, FEATURES_SHOWN, shares);

    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        if (i > 0)
            g_string_append_c(list, ',');
        g_string_append_printf(list, " %s %.0f%%", (char *)names->pdata[i], 100 * shares[i]);
    }
    cli_say(cli, "The features that weigh most:%s.", list->str);
}

static void show_score(Cli *cli, const char *opening, const Evaluation *model,
                       const GPtrArray *evaluations)
{
    cli_say(cli,
            "%s, %s has an AUC of %.3f. Its riskiest 20%% of the functions hold %.0f%% of the "
            "vulnerable ones.",
            opening, model->name, evaluation_mean(model, ROC_AUC),
            100 * evaluation_mean(model, ROC_RECALL_AT_20));

    const Evaluation *by_size = results_size_baseline(evaluations);
    if (by_size)
        cli_say(cli, "Ranking by size alone gives %.3f and %.0f%%; chance gives 0.5 and 20%%.",
                evaluation_mean(by_size, ROC_AUC),
                100 * evaluation_mean(by_size, ROC_RECALL_AT_20));
}

void summary_show(Cli *cli, const Results *results)
{
    const Training *training = results->training;

    show_score(cli, results->scheme, training->best, training->validation);
    if (training->best->grid_size > 1)
        cli_say(cli, "%s", BEST_OF_NOTE);
    if (training->test->len)
        show_score(cli, "On the test table", training->test->pdata[0], training->test);

    show_importance(cli, results);

    if (!cli_wants_details(cli))
        return;
    show_evaluations(cli, results->scheme, training->validation);
    if (training->test->len)
        show_evaluations(cli, "On the test table, which had no part in any choice", training->test);
}
