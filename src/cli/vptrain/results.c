#include "cli/vptrain/results.h"

#include "base/table.h"
#include "report/chart.h"
#include "stats/summary.h"

#include <string.h>

#define FEATURES_SHOWN 8
#define FEATURES_CHARTED 15

static const char best_of_note[] = "A score that is the best of several settings was chosen on "
                                   "these same folds, so it is slightly optimistic.";

static Grid *score_grid(const GPtrArray *evaluations)
{
    Grid *grid = grid_new("<model|>AUC|>sd|>recall in top 20%|>flagged at 90% recall|<setting");
    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *e = evaluations->pdata[i];
        g_autofree char *setting =
            e->learner ? setting_text(e->learner, &e->setting) : g_strdup("");
        grid_add(grid, "%s", e->name);
        grid_add_number(grid, evaluation_mean(e, ROC_AUC), 3, "");
        grid_add_number(grid, evaluation_deviation(e, ROC_AUC), 3, "");
        grid_add_percent(grid, evaluation_mean(e, ROC_RECALL_AT_20));
        grid_add_percent(grid, evaluation_mean(e, ROC_FLAGGED_AT_90));
        if (e->grid_size > 1)
            grid_add(grid, "best of %zu (their mean %.3f): %s", e->grid_size, e->grid_mean_auc,
                     setting);
        else
            grid_add(grid, "%s", text_in(e->name, "loc random") ? "baseline" : setting);
    }
    return grid;
}

static Grid *rate_grid(const GPtrArray *evaluations)
{
    Grid *grid = grid_new("<cutoff|>0.1|>0.2|>0.3|>0.4|>0.5|>0.6|>0.7|>0.8|>0.9");
    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *e = evaluations->pdata[i];
        grid_add(grid, "%s", e->name);
        for (size_t c = 0; c < N_CUTOFFS; c++)
            grid_add(grid, "%.0f/%.0f", 100 * evaluation_mean(e, ROC_TPR + c),
                     100 * evaluation_mean(e, ROC_FPR + c));
    }
    return grid;
}

/* The most important features, with their shares in `shares`. */
static GPtrArray *top_features(const Results *results, size_t most, double *shares)
{
    g_autofree guint32 *order = doubles_ranking(results->importance, results->features->len);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < MIN(most, results->features->len) && results->importance[order[i]] > 0;
         i++) {
        g_ptr_array_add(names, results->features->pdata[order[i]]);
        shares[i] = results->importance[order[i]];
    }
    return names;
}

static void show_part(Cli *cli, const char *title, const GPtrArray *evaluations)
{
    g_autoptr(Grid) scores = score_grid(evaluations);
    g_autoptr(Grid) rates = rate_grid(evaluations);
    cli_say(cli, "%s:", title);
    cli_show(cli, scores);
    cli_say(cli, "True/false positive rates, in percent:");
    cli_show(cli, rates);
}

void results_show(Cli *cli, const Results *results)
{
    show_part(cli, results->scheme, results->validation);
    if (results->chosen->grid_size > 1)
        cli_say(cli, "%s", best_of_note);
    if (results->test->len)
        show_part(cli, "On the test table, which had no part in any choice", results->test);
    double shares[FEATURES_SHOWN];
    g_autoptr(GPtrArray) names = top_features(results, FEATURES_SHOWN, shares);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(line, "%s %s %.0f%%", i ? "," : "", (char *)names->pdata[i],
                               100 * shares[i]);
    cli_say(cli, "Feature importance of %s:%s", results->chosen->name, line->str);
}

/* `fold` is NULL for the mean over all. */
static void put_row(GString *out, const Evaluation *e, const char *data, const char *subject,
                    const Roc *fold)
{
    double figures[ROC_CURVE];
    for (size_t i = 0; i < ROC_CURVE; i++)
        figures[i] = round(1e6 * (fold ? fold->figures[i] : evaluation_mean(e, i))) / 1e6;
    g_autofree char *setting = e->learner ? setting_text(e->learner, &e->setting) : g_strdup("");
    table_put_text(out, e->name);
    table_put_text(out, subject);
    table_put_number(out, figures[ROC_AUC]);
    table_put_number(out, fold ? NAN : round(1e6 * evaluation_deviation(e, ROC_AUC)) / 1e6);
    table_put_number(out, figures[ROC_RECALL_AT_20]);
    table_put_number(out, figures[ROC_FLAGGED_AT_90]);
    table_put_text(out, data);
    table_put_text(out, setting);
    table_put_number(out, e->grid_size);
    table_put_number(out, fold ? NAN : round(1e6 * e->grid_mean_auc) / 1e6);
    for (size_t i = ROC_TPR; i < ROC_CURVE; i++)
        table_put_number(out, figures[i]);
    table_end_row(out);
}

static void put_rows(GString *out, const GPtrArray *evaluations, const char *data,
                     const char *overall)
{
    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *e = evaluations->pdata[i];
        put_row(out, e, data, overall, NULL);
        for (guint fold = 0; fold < e->subjects->len; fold++)
            put_row(out, e, data, e->subjects->pdata[fold], &g_array_index(e->folds, Roc, fold));
    }
}

GString *results_table(const Results *results)
{
    GString *out = g_string_new(
        "model,subject,auc,auc_sd,recall_at_20,flagged_at_90,data,setting,best_of,auc_grid_mean,");
    for (size_t i = 0; i < (size_t)2 * N_CUTOFFS; i++)
        g_string_append_printf(out, "%s_at_0.%zu,", i < N_CUTOFFS ? "tpr" : "fpr",
                               i % N_CUTOFFS + 1);
    table_end_row(out);
    put_rows(out, results->validation, "cv", "all");
    put_rows(out, results->test, "test", "test");
    return out;
}

static void chart_roc(GString *page, const char *title, const GPtrArray *evaluations,
                      const char *chosen)
{
    Chart chart = {title, "false positive rate", "true positive rate", .high = {1, 1}};
    chart_begin(&chart, page);
    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *e = evaluations->pdata[i];
        int colour = g_str_equal(e->name, "loc")      ? -1
                     : g_str_equal(e->name, "random") ? -2
                                                      : (int)i;
        g_autoptr(GArray) points = points_new();
        points_add(points, 0, 0);
        for (size_t p = 0; p < N_CURVE_POINTS; p++)
            points_add(points, evaluation_mean(e, ROC_CURVE + p), (p + 1.0) / N_CURVE_POINTS);
        points_add(points, 1, 1);
        g_autofree char *name = g_strdup_printf("%s %.3f", e->name, evaluation_mean(e, ROC_AUC));
        chart_line(&chart, name, colour, points);
        for (size_t c = 0; colour >= 0 && c < N_CUTOFFS; c += 2) {
            g_autofree char *tip = g_strdup_printf("%s at the cutoff 0.%zu", e->name, c + 1);
            chart_dot(&chart, colour,
                      (Point){evaluation_mean(e, ROC_FPR + c), evaluation_mean(e, ROC_TPR + c)},
                      g_str_equal(e->name, chosen) ? strrchr(tip, ' ') + 1 : NULL, tip);
        }
    }
    chart_end(&chart);
}

static void page_part(GString *page, const char *title, const GPtrArray *evaluations)
{
    g_autoptr(Grid) scores = score_grid(evaluations);
    g_autoptr(Grid) rates = rate_grid(evaluations);
    page_heading(page, title);
    page_table(page, scores);
    page_paragraph(page, "True/false positive rates at each cutoff, in percent:");
    page_table(page, rates);
}

GString *results_page(const Results *results)
{
    GString *page = page_new("How well the model finds vulnerable functions");
    page_paragraph(page, "%s. The saved model is %s, with an AUC of %.3f. Dots mark cutoffs. %s",
                   results->scheme, results->chosen->name,
                   evaluation_mean(results->chosen, ROC_AUC),
                   results->chosen->grid_size > 1 ? best_of_note : "");
    double shares[FEATURES_CHARTED];
    g_autoptr(GPtrArray) names = top_features(results, FEATURES_CHARTED, shares);
    page_begin_charts(page);
    chart_roc(page, "ROC curves, cross-validated", results->validation, results->chosen->name);
    if (results->test->len)
        chart_roc(page, "ROC curves on the test table", results->test, results->chosen->name);
    chart_bars(page, "Feature importance", names, shares);
    page_end_charts(page);
    page_part(page, "Cross-validation", results->validation);
    if (results->test->len)
        page_part(page, "Test table", results->test);
    return page_finish(page);
}
