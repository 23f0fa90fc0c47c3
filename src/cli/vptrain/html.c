#include "cli/vptrain/html.h"

#include "learn/explain.h"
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

static void draw_curve(Chart *chart, const Evaluation *evaluation, int colour)
{
    g_autoptr(GArray) points = points_new();
    points_add(points, 0, 0);
    for (size_t i = 0; i < N_CURVE_POINTS; i++)
        points_add(points, evaluation_mean(evaluation, ROC_CURVE + i), (i + 1.0) / N_CURVE_POINTS);
    points_add(points, 1, 1);

    g_autofree char *name =
        g_strdup_printf("%s %.3f", evaluation->name, evaluation_mean(evaluation, ROC_AUC));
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

static void add_roc_chart(GString *page, const char *title, const GPtrArray *evaluations,
                          const char *best_name)
{
    Chart chart = {
        .title = title,
        .x_label = "false positive rate",
        .y_label = "true positive rate",
        .high = {.x = 1, .y = 1},
    };
    chart_begin(&chart, page);

    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *evaluation = evaluations->pdata[i];
        int colour = colour_of(evaluation, i);
        bool is_baseline = colour < 0;

        draw_curve(&chart, evaluation, colour);
        if (!is_baseline)
            draw_cutoffs(&chart, evaluation, colour, g_str_equal(evaluation->name, best_name));
    }
    chart_end(&chart);
}

static void add_charts(GString *page, const Results *results)
{
    const Training *training = results->training;
    const char *best_name = training->best->name;
    double shares[FEATURES_CHARTED];
    g_autoptr(GPtrArray) names = explain_top_features(
        training->model->features, results->importance, FEATURES_CHARTED, shares);

    page_begin_charts(page);
    add_roc_chart(page, "ROC curves, cross-validated", training->validation, best_name);
    if (training->test->len)
        add_roc_chart(page, "ROC curves on the test table", training->test, best_name);
    chart_bars(page, "Feature importance", names, shares);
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
    page_paragraph(page, "%s. The saved model is %s, with an AUC of %.3f. Dots mark cutoffs. %s",
                   results->scheme, best->name, evaluation_mean(best, ROC_AUC), note);
    add_charts(page, results);

    add_tables(page, "Cross-validation", training->validation);
    if (training->test->len)
        add_tables(page, "Test table", training->test);
    return page_finish(page);
}
