/* The five kinds of model, each on a case that can be worked by hand. */
#include "near.h"
#include "predict/learn/grower.h"

#define MAX_ROWS 400

/* One feature: 0 in the first half of the rows, and 1 in the second. */
typedef struct {
    float values[MAX_ROWS];
    guint8 labels[MAX_ROWS];
    Matrix matrix;
} Halves;

/* Each row's label is its feature, but for every `flip_every`-th row (0 for none). */
static void fill_halves(Halves *halves, size_t rows, size_t flip_every)
{
    for (size_t row = 0; row < rows; row++) {
        bool is_second = row >= rows / 2;
        bool is_flipped = flip_every && row % flip_every == 0;
        halves->values[row] = is_second;
        halves->labels[row] = is_second != is_flipped;
    }
    halves->matrix = (Matrix){.rows = rows, .width = 1, .values = halves->values};
}

static void *fit_halves(const Learner *learner, const Setting *setting, size_t rows,
                        size_t flip_every)
{
    Halves halves;
    fill_halves(&halves, rows, flip_every);

    g_autoptr(gsl_rng) random = random_new(1, 0);
    return learner->fit(&halves.matrix, halves.labels, setting, random);
}

static double score_at(const Learner *learner, const void *predictor, const Setting *setting,
                       float value)
{
    double score;
    learner->score(predictor, setting, &(Matrix){.rows = 1, .width = 1, .values = &value}, &score);
    return score;
}

/* The fit scores a feature of 1 with `expected`, and one of 0 with the complement. */
static void assert_fit(const Learner *learner, Setting setting, size_t rows, size_t flip_every,
                       double expected, double tolerance)
{
    void *predictor = fit_halves(learner, &setting, rows, flip_every);
    g_assert_cmpfloat_with_epsilon(score_at(learner, predictor, &setting, 1), expected, tolerance);
    g_assert_cmpfloat_with_epsilon(score_at(learner, predictor, &setting, 0), 1 - expected,
                                   tolerance);
    learner->free(predictor);
}

static double score_saved(const Learner *learner, const char *text, float value)
{
    g_autoptr(json_t) saved = json_loads(text, 0, NULL);
    void *predictor = learner->load(saved, 1);
    g_assert_nonnull(predictor);

    double score = score_at(learner, predictor, learner->grid, value);
    learner->free(predictor);
    return score;
}

static void logistic_regression_finds_each_groups_share(void)
{
    assert_fit(&glm_learner, glm_learner.grid[0], 8, 4, 0.75, 1e-4);
}

/* At the optimum the residuals where the feature is 1, 3 - 4p, equal the ridge times the weight.
 * For p = 0.6 the weight is 2 ln 1.5. */
static void a_ridge_shrinks_the_weight(void)
{
    Setting setting = {.params = {[PARAM_RIDGE] = 0.6 / (2 * log(1.5))}};
    assert_fit(&glm_learner, setting, 8, 4, 0.6, 1e-4);
}

/* Platt's targets for four rows a class are 1/6 and 5/6, and a sigmoid can meet both. */
static void a_linear_machine_has_the_widest_margin_and_platts_targets(void)
{
    Setting setting = {.params = {[PARAM_COST] = 100}};
    assert_fit(&svm_learner, setting, 8, 0, 5.0 / 6, 1e-3);

    void *predictor = fit_halves(&svm_learner, &setting, 8, 0);
    g_autoptr(json_t) saved = svm_learner.save(predictor);
    const json_t *weights = json_object_get(saved, "weights");
    g_assert_cmpfloat_with_epsilon(json_number_value(json_array_get(weights, 0)), -1, 1e-2);
    g_assert_cmpfloat_with_epsilon(json_number_value(json_array_get(weights, 1)), 2, 1e-2);
    svm_learner.free(predictor);
}

static void a_radial_machine_sums_its_kernels(void)
{
    const char *saved = "{\"weights\": [0.5, 0], \"gammas\": [0.25], \"vectors\": [2, 1, -1, 3],"
                        " \"platt\": [-1, 3]}";
    double decision = 0.5 + 2 * exp(-0.25 * 4) - 1;
    assert_near(score_saved(&svm_learner, saved, 3), 1 / (1 + exp(1 - 3 * decision)));

    Setting setting = {.params = {[PARAM_COST] = 100, [PARAM_RBF] = 1}};
    assert_fit(&svm_learner, setting, 12, 0, 7.0 / 8, 1e-2);
}

static void a_perceptron_feeds_forward(void)
{
    /* At 2 the first unit's sum is 0, and the second's is ln 3: they give 1/2 and 3/4. */
    const char *saved = "{\"weights\": [-2, 1, 4, 1.0986123, 0, -4, 2]}";
    assert_near(score_saved(&mlp_learner, saved, 2), 1 / (1 + exp(-(2 + 2 - 3))));
}

static void a_perceptron_nears_each_groups_share(void)
{
    assert_fit(&mlp_learner, (Setting){.params = {[PARAM_UNITS] = 3}}, 400, 4, 0.75, 0.05);
}

static void a_forest_nears_each_groups_share(void)
{
    Setting setting = {.params = {[PARAM_TREES] = 200, [PARAM_LEAF_ROWS] = 1}};
    assert_fit(&rdf_learner, setting, 400, 4, 0.75, 0.01);
    assert_fit(&rdf_learner, setting, 400, 0, 1, 1e-9);
}

/* In a pure leaf at probability p, the Newton step is (1 - p) / (p (1 - p)), times the shrinkage.
 */
static void boosting_takes_shortened_newton_steps(void)
{
    Setting setting = gbm_learner.grid[0];
    double first = 0.1 / 0.5;
    double second = first + 0.1 * (1 + exp(-first));

    setting.params[PARAM_TREES] = 1;
    assert_fit(&gbm_learner, setting, 200, 0, 1 / (1 + exp(-first)), 1e-5);

    setting.params[PARAM_TREES] = 2;
    assert_fit(&gbm_learner, setting, 200, 0, 1 / (1 + exp(-second)), 1e-5);

    /* A longer fit serves a shorter setting with its first trees. */
    void *predictor = fit_halves(&gbm_learner, &gbm_learner.grid[0], 200, 0);
    assert_near(score_at(&gbm_learner, predictor, &setting, 1), 1 / (1 + exp(-second)));
    gbm_learner.free(predictor);
}

/* The first feature says nothing; by the second, the targets are 0 0 0 1 1 1 1 5. */
static void assert_tree(int splits, int leaf_rows, const double expected[8])
{
    float values[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8};
    const float targets[] = {0, 0, 0, 1, 1, 1, 1, 5};
    const float weights[] = {1, 1, 1, 1, 1, 1, 1, 1};
    guint32 rows[] = {0, 1, 2, 3, 4, 5, 6, 7};
    Matrix matrix = {.rows = 8, .width = 2, .values = values};

    Setting setting = {.params = {[PARAM_SPLITS] = splits, [PARAM_LEAF_ROWS] = leaf_rows}};
    g_autoptr(gsl_rng) random = random_new(1, 0);
    g_autoptr(Grower) grower = grower_new(&matrix, &setting, random);
    Ensemble *ensemble = ensemble_new();
    grower_add_tree(grower, ensemble, rows, 8, targets, weights);
    ensemble_finish(ensemble, 2);

    /* Thresholds lie midway, so a little to either side changes nothing. */
    for (size_t row = 0; row < 8; row++)
        values[8 + row] += row % 2 ? 0.4f : -0.4f;

    double sums[8];
    g_assert_cmpuint(ensemble_sum(ensemble, 9, &matrix, sums), ==, 1);
    for (size_t row = 0; row < 8; row++)
        assert_near(sums[row], expected[row]);
    ensemble_free(ensemble);
}

static void a_tree_takes_the_splits_that_cut_the_squared_error_most(void)
{
    const double sevenths = 4.0 / 7;
    assert_tree(
        1, 1, (double[]){sevenths, sevenths, sevenths, sevenths, sevenths, sevenths, sevenths, 5});
    assert_tree(2, 1, (double[]){0, 0, 0, 1, 1, 1, 1, 5});
    assert_tree(1, 2, (double[]){0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 3, 3});
    assert_tree(0, 2, (double[]){0, 0, 0, 1, 1, 1, 3, 3});
    assert_tree(0, 4, (double[]){0.25, 0.25, 0.25, 0.25, 2, 2, 2, 2});
}

#define MANY_ROWS 1000

/* One split must tell the first `ones` rows from the rest. */
static void assert_stump_separates(float values[MANY_ROWS], size_t ones)
{
    float targets[MANY_ROWS], weights[MANY_ROWS];
    guint32 rows[MANY_ROWS];
    for (guint32 row = 0; row < MANY_ROWS; row++) {
        targets[row] = row < ones;
        weights[row] = 1;
        rows[row] = row;
    }

    Matrix matrix = {.rows = MANY_ROWS, .width = 1, .values = values};
    Setting setting = {.params = {[PARAM_SPLITS] = 1, [PARAM_LEAF_ROWS] = 1}};
    g_autoptr(gsl_rng) random = random_new(1, 0);
    g_autoptr(Grower) grower = grower_new(&matrix, &setting, random);
    Ensemble *ensemble = ensemble_new();
    grower_add_tree(grower, ensemble, rows, MANY_ROWS, targets, weights);
    ensemble_finish(ensemble, 1);

    double sums[MANY_ROWS];
    ensemble_sum(ensemble, 1, &matrix, sums);
    for (size_t row = 0; row < MANY_ROWS; row++)
        assert_near(sums[row], row < ones);
    ensemble_free(ensemble);
}

static void few_values_have_a_bin_each_and_many_share_them_evenly(void)
{
    float values[MANY_ROWS];
    for (size_t row = 0; row < MANY_ROWS; row++)
        values[row] = row > 0;
    assert_stump_separates(values, 1);

    for (size_t row = 0; row < MANY_ROWS; row++)
        values[row] = (float)row;
    assert_stump_separates(values, 960);
}

static void fixing_a_parameter_shortens_the_grid(void)
{
    g_autoptr(GArray) grid = learner_grid(&gbm_learner, "trees=300", NULL);
    g_assert_cmpuint(grid->len, ==, 3);

    g_autofree char *last = setting_text(&gbm_learner, &g_array_index(grid, Setting, 2));
    g_assert_cmpstr(last, ==, "trees=300,splits=3,shrinkage=0.1,leaf_rows=10,split_features=0");

    const char *refused[] = {"trees=0", "trees=10001", "trees=1.5", "units=3", "trees"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_null(learner_grid(&gbm_learner, refused[i], NULL));

    g_assert_true(settings_share_fit(&gbm_learner.grid[0], &gbm_learner.grid[1]));
    g_assert_false(settings_share_fit(&gbm_learner.grid[1], &gbm_learner.grid[0]));
    g_assert_false(settings_share_fit(&gbm_learner.grid[0], &gbm_learner.grid[4]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/learners/glm/shares", logistic_regression_finds_each_groups_share);
    g_test_add_func("/learners/glm/ridge", a_ridge_shrinks_the_weight);
    g_test_add_func("/learners/svm/linear",
                    a_linear_machine_has_the_widest_margin_and_platts_targets);
    g_test_add_func("/learners/svm/radial", a_radial_machine_sums_its_kernels);
    g_test_add_func("/learners/mlp/forward", a_perceptron_feeds_forward);
    g_test_add_func("/learners/mlp/shares", a_perceptron_nears_each_groups_share);
    g_test_add_func("/learners/rdf", a_forest_nears_each_groups_share);
    g_test_add_func("/learners/gbm", boosting_takes_shortened_newton_steps);
    g_test_add_func("/learners/tree", a_tree_takes_the_splits_that_cut_the_squared_error_most);
    g_test_add_func("/learners/grid", fixing_a_parameter_shortens_the_grid);
    g_test_add_func("/learners/bins", few_values_have_a_bin_each_and_many_share_them_evenly);
    return g_test_run();
}
