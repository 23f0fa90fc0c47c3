#include "cli/vptrain/metrics.h"

#include "base/table.h"
#include "cli/vptrain/results.h"

/* What differs between the rows of one evaluation. NaN leaves a cell empty. */
typedef struct {
    const char *subject;
    Roc roc;
    double auc_deviation, grid_mean_auc;
} MetricsRow;

static void put_header(GString *out)
{
    g_string_append(
        out,
        "model,subject,auc,auc_sd,recall_at_20,flagged_at_90,data,setting,best_of,auc_grid_mean,");
    for (size_t tenth = 1; tenth <= N_CUTOFFS; tenth++)
        g_string_append_printf(out, "tpr_at_0.%zu,", tenth);
    for (size_t tenth = 1; tenth <= N_CUTOFFS; tenth++)
        g_string_append_printf(out, "fpr_at_0.%zu,", tenth);
    table_end_row(out);
}

static void put_six_decimals(GString *out, double number)
{
    table_put_number(out, round(1e6 * number) / 1e6);
}

static void put_row(GString *out, const Evaluation *evaluation, const char *data,
                    const MetricsRow *row)
{
    const double *figures = row->roc.figures;
    g_autofree char *setting = results_setting(evaluation);

    table_put_text(out, evaluation->name);
    table_put_text(out, row->subject);
    put_six_decimals(out, figures[ROC_AUC]);
    put_six_decimals(out, row->auc_deviation);
    put_six_decimals(out, figures[ROC_RECALL_AT_20]);
    put_six_decimals(out, figures[ROC_FLAGGED_AT_90]);

    table_put_text(out, data);
    table_put_text(out, setting);
    table_put_number(out, evaluation->grid_size);
    put_six_decimals(out, row->grid_mean_auc);

    for (size_t cutoff = 0; cutoff < N_CUTOFFS; cutoff++)
        put_six_decimals(out, figures[ROC_TPR + cutoff]);
    for (size_t cutoff = 0; cutoff < N_CUTOFFS; cutoff++)
        put_six_decimals(out, figures[ROC_FPR + cutoff]);
    table_end_row(out);
}

/* The row of means over all folds has `overall` as its subject. */
static void put_evaluation(GString *out, const Evaluation *evaluation, const char *data,
                           const char *overall)
{
    MetricsRow means = {
        .subject = overall,
        .auc_deviation = evaluation_deviation(evaluation, ROC_AUC),
        .grid_mean_auc = evaluation->grid_mean_auc,
    };
    for (size_t figure = 0; figure < N_ROC_FIGURES; figure++)
        means.roc.figures[figure] = evaluation_mean(evaluation, figure);
    put_row(out, evaluation, data, &means);

    for (guint fold = 0; fold < evaluation->subjects->len; fold++) {
        MetricsRow project = {
            .subject = evaluation->subjects->pdata[fold],
            .roc = g_array_index(evaluation->folds, Roc, fold),
            .auc_deviation = NAN,
            .grid_mean_auc = NAN,
        };
        put_row(out, evaluation, data, &project);
    }
}

GString *metrics_table(const Training *training)
{
    GString *out = g_string_new(NULL);
    put_header(out);

    for (guint i = 0; i < training->validation->len; i++)
        put_evaluation(out, training->validation->pdata[i], "cv", "all");
    for (guint i = 0; i < training->test->len; i++)
        put_evaluation(out, training->test->pdata[i], "test", "test");
    return out;
}
