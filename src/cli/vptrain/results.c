#include "cli/vptrain/results.h"

#include "base/text.h"

#define AUC_DECIMALS 3

char *results_setting(const Evaluation *evaluation)
{
    if (!evaluation->learner)
        return g_strdup("");
    return setting_text(evaluation->learner, &evaluation->setting);
}

const Evaluation *results_size_baseline(const GPtrArray *evaluations)
{
    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *evaluation = evaluations->pdata[i];
        if (g_str_equal(evaluation->name, BASELINE_LOC))
            return evaluation;
    }
    return NULL;
}

static void add_setting(Grid *grid, const Evaluation *evaluation)
{
    g_autofree char *setting = results_setting(evaluation);

    if (evaluation->grid_size > 1)
        grid_add(grid, "best of %zu (their mean %.3f): %s", evaluation->grid_size,
                 evaluation->grid_mean_auc, setting);
    else if (text_is_one_of(evaluation->name, BASELINE_LOC " " BASELINE_RANDOM))
        grid_add(grid, "%s", "baseline");
    else
        grid_add(grid, "%s", setting);
}

Grid *results_score_grid(const GPtrArray *evaluations)
{
    Grid *grid = grid_new("<model|>AUC|>sd|>recall in top 20%|>flagged at 90% recall|<setting");

    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *evaluation = evaluations->pdata[i];
        grid_add(grid, "%s", evaluation->name);
        grid_add_number(grid, evaluation_mean(evaluation, ROC_AUC), AUC_DECIMALS, "");
        grid_add_number(grid, evaluation_deviation(evaluation, ROC_AUC), AUC_DECIMALS, "");
        grid_add_percent(grid, evaluation_mean(evaluation, ROC_RECALL_AT_20));
        grid_add_percent(grid, evaluation_mean(evaluation, ROC_FLAGGED_AT_90));
        add_setting(grid, evaluation);
    }
    return grid;
}

Grid *results_rate_grid(const GPtrArray *evaluations)
{
    Grid *grid = grid_new("<cutoff|>0.1|>0.2|>0.3|>0.4|>0.5|>0.6|>0.7|>0.8|>0.9");

    for (guint i = 0; i < evaluations->len; i++) {
        const Evaluation *evaluation = evaluations->pdata[i];
        grid_add(grid, "%s", evaluation->name);
        for (size_t cutoff = 0; cutoff < N_CUTOFFS; cutoff++)
            grid_add(grid, "%.0f/%.0f", 100 * evaluation_mean(evaluation, ROC_TPR + cutoff),
                     100 * evaluation_mean(evaluation, ROC_FPR + cutoff));
    }
    return grid;
}
