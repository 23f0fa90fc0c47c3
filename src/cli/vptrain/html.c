#include "cli/vptrain/html.h"

#include "predict/learn/explain.h"
#include "report/chart.h"

#define FEATURES_CHARTED 15

enum {
    DARK_GREY = -1,
    LIGHT_GREY = -2
};

static int colour_of(const Evaluation *evaluation, guint position)
{
    if (g_str_equal(evaluation->name, BASELINE_LOC))
        return DARK_GREY;
    if (g_str_equal(evaluation->name, BASELINE_RANDOM))
        return LIGHT_GREY;
    return (int)position;
}

static const char *plain_name(const Evaluation *evaluation)
{
    if (g_str_equal(evaluation->name, BASELINE_LOC))
        return "size alone";
    if (g_str_equal(evaluation->name, BASELINE_RANDOM))
        return "chance";
    return evaluation->name;
}

static void draw_curve(Chart *chart, const Evaluation *evaluation, int colour)
{
    g_autoptr(GArray) points = points_new();
    points_add(points, 0, 0);
    for (size_t i = 0; i < N_CURVE_POINTS; i++)
        points_add(points, evaluation_mean(evaluation, ROC_CURVE + i), (i + 1.0) / N_CURVE_POINTS);
    points_add(points, 1, 1);

    g_autofree char *name = g_strdup_printf("%s, AUC %.3f", plain_name(evaluation),
                                            evaluation_mean(evaluation, ROC_AUC));
    chart_line(chart, name, colour, points);
}

/* Marks the cutoffs 0.1, 0.3 and so on, as Green Fuzzing's Figure 4 does. */
static void draw_cutoffs(Chart *chart, const Evaluation *evaluation, int colour, bool has_labels)
{
    for (size_t i = 0; i < N_CUTOFFS; i += 2) {
        Point at = {
            .x = evaluation_mean(evaluation, ROC_FPR + i),
            .y = evaluation_mean(evaluation, ROC_TPR + i),
        };
        g_autofree char *cutoff = g_strdup_printf("0.%zu", i + 1);
        g_autofree char *tip = g_strdup_printf("%s at the cutoff %s", evaluation->name, cutoff);
        chart_dot(chart, colour, at, has_labels ? cutoff : NULL, tip);
    }
}

static char *roc_title(const char *setting, const Evaluation *best, const GPtrArray *evaluations)
{
    double auc = evaluation_mean(best, ROC_AUC);
    const Evaluation *by_size = results_size_baseline(evaluations);
    if (!by_size)
        return g_strdup_printf("%s, %s has an AUC of %.3f, and chance 0.5", setting, best->name,
                               auc);

    double size_auc = evaluation_mean(by_size, ROC_AUC);
    return g_strdup_printf("%s, %s %s size alone: AUC %.3f against %.3f", setting, best->name,
                           auc > size_auc ? "beats" : "does not beat", auc, size_auc);
}

static void add_roc_chart(GString *page, const char *setting, const GPtrArray *evaluations,
                          const Evaluation *best)
{
    g_autofree char *title = roc_title(setting, best, evaluations);
    Chart chart = {
        .title = title,
        .x_label = "share of the other functions flagged",
        .y_label = "share of the vulnerable flagged",
        .high = {.x = 1, .y = 1},
    };
    chart_begin(&chart, page);

    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *evaluation = evaluations->pdata[i];
        int colour = colour_of(evaluation, i);
        bool is_baseline = colour < 0;

        draw_curve(&chart, evaluation, colour);
        if (!is_baseline)
            draw_cutoffs(&chart, evaluation, colour, evaluation == best);
        if (evaluation == best)
            chart_legend_dot(&chart, "its cutoffs", colour);
    }
    chart_end(&chart);
}

static void add_charts(GString *page, const Results *results)
{
    const Training *training = results->training;
    double shares[FEATURES_CHARTED];
    g_autoptr(GPtrArray) names = explain_top_features(
        training->model->features, results->importance, FEATURES_CHARTED, shares);

    page_begin_charts(page);
    add_roc_chart(page, "Cross-validated", training->validation, training->best);
    if (training->test->len)
        add_roc_chart(page, "On the test table", training->test, training->test->pdata[0]);
    if (names->len) {
        g_autofree char *title =
            g_strdup_printf("The feature %s weighs most", (char *)names->pdata[0]);
        chart_bars(page, title, "share of the importance", names, shares);
    }
    page_end_charts(page);
}

static void add_tables(GString *page, const char *title, const GPtrArray *evaluations)
{
    g_autoptr(Grid) scores = results_score_grid(evaluations);
    page_heading(page, title);
    page_table(page, scores);

    g_autoptr(Grid) rates = results_rate_grid(evaluations);
    page_paragraph(page, "True/false positive rates at each cutoff, in percent:");
    page_table(page, rates);
}

GString *html_page(const Results *results)
{
    const Training *training = results->training;
    const Evaluation *best = training->best;
    const char *note = best->grid_size > 1 ? BEST_OF_NOTE : "";

    GString *page = page_new("How well the model finds vulnerable functions");
    page_paragraph(page,
                   "%s. The saved model is %s, with an AUC of %.3f. That is the chance that it "
                   "ranks a vulnerable function above another. %s",
                   results->scheme, best->name, evaluation_mean(best, ROC_AUC), note);
    add_charts(page, results);

    add_tables(page, "Cross-validation", training->validation);
    if (training->test->len)
        add_tables(page, "Test table", training->test);
    return page_finish(page);
}
