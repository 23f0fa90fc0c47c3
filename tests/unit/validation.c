/* Cross-validation and its figures, on cases that can be worked by hand. */
#include "predict/learn/validation.h"
#include "datasets.h"
#include "near.h"
#include "predict/learn/recall.h"

#define ROWS 24

/* Three projects of eight rows. The vulnerable rows, two in each of p0 and p1 and none in p2, have
 * the largest `loc`. */
static Dataset *three_projects(void)
{
    g_autoptr(GString) table = g_string_new("subject,loc,is_vuln\n");
    for (int row = 0; row < ROWS; row++) {
        bool is_vulnerable = row < 16 && row % 4 == 0;
        g_string_append_printf(table, "p%d,%d,%d\n", row / 8, row + 100 * is_vulnerable,
                               is_vulnerable);
    }
    return dataset_from_text(table->str);
}

static void each_repeat_tests_every_row_once_and_deals_the_classes_evenly(void)
{
    g_autoptr(Dataset) dataset = three_projects();
    g_autoptr(Folds) folds = folds_new(dataset, (Scheme){.folds = 4, .repeats = 2}, 1, NULL);
    g_assert_cmpuint(folds->count, ==, 8);

    size_t fold_of[2][ROWS] = {0};
    for (size_t fold = 0; fold < 8; fold++) {
        g_auto(FoldRows) rows = folds_split(folds, fold);
        g_assert_cmpuint(rows.test->len, ==, 6);
        g_assert_cmpuint(rows.training->len, ==, 18);

        size_t *own = fold_of[fold / 4];
        size_t positives = 0;
        for (guint i = 0; i < rows.test->len; i++) {
            guint32 row = g_array_index(rows.test, guint32, i);
            g_assert_cmpuint(own[row], ==, 0);
            own[row] = 1 + fold % 4;
            positives += dataset_label(dataset, row);
        }
        g_assert_cmpuint(positives, ==, 1);

        for (guint i = 0; i < rows.training->len; i++)
            g_assert_cmpuint(own[g_array_index(rows.training, guint32, i)], !=, 1 + fold % 4);
    }
    g_assert_cmpint(memcmp(fold_of[0], fold_of[1], sizeof fold_of[0]), !=, 0);
}

static void a_project_with_one_class_is_never_left_out(void)
{
    g_autoptr(Dataset) dataset = three_projects();
    g_autoptr(Folds) folds = folds_new(dataset, (Scheme){0}, 1, NULL);
    g_assert_cmpuint(folds->count, ==, 2);

    g_auto(FoldRows) rows = folds_split(folds, 1);
    g_assert_cmpuint(rows.test->len, ==, 8);
    for (guint i = 0; i < 8; i++)
        g_assert_cmpuint(g_array_index(rows.test, guint32, i), ==, 8 + i);

    g_assert_null(folds_new(dataset, (Scheme){.folds = 5, .repeats = 1}, 1, NULL));
}

/* The predictor is the number of rows that it was fitted on. */
static void *count_rows(const Matrix *matrix, const guint8 *labels G_GNUC_UNUSED,
                        const Setting *setting G_GNUC_UNUSED, gsl_rng *random G_GNUC_UNUSED)
{
    return g_memdup2(&matrix->rows, sizeof matrix->rows);
}

/* With two units it is right, and says a tenth of its rows for a large function; else it errs. */
static void score_by_size(const void *predictor, const Setting *setting, const Matrix *matrix,
                          double *scores)
{
    bool is_right = setting->params[PARAM_UNITS] == 2;
    for (size_t row = 0; row < matrix->rows; row++) {
        bool is_large = matrix->values[row] > 0.5;
        scores[row] = is_large == is_right ? *(const size_t *)predictor / 10.0 : 0;
    }
}

static const Setting sizing_grid[] = {{.params = {[PARAM_UNITS] = 1}},
                                      {.params = {[PARAM_UNITS] = 2}},
                                      {.params = {[PARAM_UNITS] = 3}}};
static const Learner sizing_learner = {.name = "sizing",
                                       .grid = sizing_grid,
                                       .grid_size = 3,
                                       .fit = count_rows,
                                       .score = score_by_size,
                                       .free = g_free};

static void the_search_fits_without_the_fold_and_keeps_the_best_setting(void)
{
    g_autoptr(Dataset) dataset = three_projects();
    g_autoptr(Folds) folds = folds_new(dataset, (Scheme){0}, 1, NULL);
    g_autoptr(GArray) grid = learner_grid(&sizing_learner, NULL, NULL);
    Recipe recipe = {.bag = 3, .seed = 1};

    Evaluation *best = validate_learner(folds, &sizing_learner, grid, &recipe, 1);
    assert_near(best->setting.params[PARAM_UNITS], 2);
    assert_near(evaluation_mean(best, ROC_AUC), 1);
    assert_near(best->grid_mean_auc, 1.0 / 3);
    g_assert_cmpstr(best->subjects->pdata[1], ==, "p1");

    /* Two vulnerable rows lie outside a fold, so each member of the bag had four rows. */
    g_assert_cmpuint(best->positive_scores->len, ==, 4);
    for (guint i = 0; i < 4; i++)
        assert_near(g_array_index(best->positive_scores, double, i), 0.4);
    evaluation_free(best);

    g_autoptr(Model) model = model_fit(dataset, &sizing_learner, &sizing_grid[1], &recipe, 1);
    g_autofree double *scores = model_score(model, dataset, 1);
    assert_near(scores[4], 0.8);
    assert_near(scores[5], 0);
}

static void the_size_baseline_scores_by_the_share_of_smaller_functions(void)
{
    g_autoptr(Dataset) dataset = three_projects();
    g_autoptr(Folds) folds = folds_new(dataset, (Scheme){0}, 1, NULL);
    g_autoptr(GPtrArray) baselines = evaluations_new();
    validate_baselines(folds, 1, baselines);

    const Evaluation *by_size = baselines->pdata[0];
    g_assert_cmpstr(by_size->name, ==, BASELINE_LOC);
    for (guint i = 0; i < 4; i++)
        assert_near(g_array_index(by_size->positive_scores, double, i), (20.0 + i) / ROWS);
}

static void the_figures_of_a_ranking(void)
{
    const double scores[] = {0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25, 0.15, 0.05};
    const uint8_t labels[] = {1, 0, 1, 0, 0, 1, 1, 0, 0, 0};
    Roc roc = roc_measure(scores, labels, 10);

    assert_near(roc.figures[ROC_AUC], (6 + 5 + 3 + 3) / 24.0);
    assert_near(roc.figures[ROC_RECALL_AT_20], 0.25);
    assert_near(roc.figures[ROC_FLAGGED_AT_90], 0.7);

    /* At the cutoffs 0.1, 0.5 and 0.9. */
    assert_near(roc.figures[ROC_TPR], 1);
    assert_near(roc.figures[ROC_FPR], 5.0 / 6);
    assert_near(roc.figures[ROC_TPR + 4], 0.5);
    assert_near(roc.figures[ROC_FPR + 4], 0.5);
    assert_near(roc.figures[ROC_TPR + 8], 0.25);
    assert_near(roc.figures[ROC_FPR + 8], 0);

    /* The false positives that it takes to find half of the positives, and all. */
    assert_near(roc.figures[ROC_CURVE + 24], 1.0 / 6);
    assert_near(roc.figures[ROC_CURVE + 49], 0.5);
}

static void ties_count_as_in_random_order(void)
{
    const double scores[] = {0.5, 0.5, 0.5, 0.5, 0.5};
    const uint8_t labels[] = {1, 1, 0, 0, 0};
    Roc roc = roc_measure(scores, labels, 5);

    assert_near(roc.figures[ROC_AUC], 0.5);
    assert_near(roc.figures[ROC_RECALL_AT_20], 0.2);
    assert_near(roc.figures[ROC_CURVE + 24], 0.5);
}

static void a_recall_takes_the_highest_cutoff_that_reaches_it(void)
{
    g_autoptr(Model) model = model_new(&glm_learner, glm_learner.grid);
    double cutoff;
    g_assert_false(recall_find_cutoff(model, 0.5, &cutoff));

    g_autoptr(GArray) scores = g_array_new(false, false, sizeof(double));
    g_array_append_vals(scores, (double[]){0.3, 0.9, 0.1, 0.7}, 4);
    recall_set_cutoffs(model, scores);

    const double cases[][2] = {{0, 0.9},    {0.25, 0.9}, {0.26, 0.7},
                               {0.75, 0.3}, {0.76, 0.1}, {1, 0.1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(recall_find_cutoff(model, cases[i][0], &cutoff));
        assert_near(cutoff, cases[i][1]);
        g_assert_cmpfloat(cutoff, <=, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/validation/stratified",
                    each_repeat_tests_every_row_once_and_deals_the_classes_evenly);
    g_test_add_func("/validation/subjects", a_project_with_one_class_is_never_left_out);
    g_test_add_func("/validation/search",
                    the_search_fits_without_the_fold_and_keeps_the_best_setting);
    g_test_add_func("/validation/size", the_size_baseline_scores_by_the_share_of_smaller_functions);
    g_test_add_func("/validation/figures", the_figures_of_a_ranking);
    g_test_add_func("/validation/ties", ties_count_as_in_random_order);
    g_test_add_func("/validation/recall", a_recall_takes_the_highest_cutoff_that_reaches_it);
    return g_test_run();
}
