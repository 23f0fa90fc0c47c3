/* Green Fuzzing, sections 4.2.2 and 4.2.3: which features and rows a model sees, and in what scale.
 */
#include "datasets.h"
#include "near.h"
#include "predict/learn/sample.h"

static void assert_kept(const char *table, bool eliminate, const char *expected)
{
    g_autoptr(Dataset) dataset = dataset_from_text(table);
    g_autoptr(GArray) rows = first_rows(dataset->rows);
    g_autoptr(GArray) kept = preprocess_fit(dataset, (guint32 *)rows->data, rows->len, eliminate);

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < kept->len; i++) {
        guint32 feature = g_array_index(kept, KeptFeature, i).feature;
        g_string_append(names, dataset->features->pdata[feature]);
    }
    g_assert_cmpstr(names->str, ==, expected);
}

static void scaling_knows_only_the_training_rows(void)
{
    g_autoptr(Dataset) dataset = dataset_from_text("a,is_vuln\n10,0\n4,0\n,1\n2,1\n18,0\n-6,0\n");
    const guint32 rows[] = {0, 1, 2, 3, 4, 5};

    g_autoptr(GArray) kept = preprocess_fit(dataset, rows, 4, false);
    Matrix matrix = preprocess_apply(kept, dataset, rows, 6);

    /* The range is 2 to 10, and the empty cell takes the median, 4. */
    const double expected[] = {1, 0.25, 0.25, 0, 2, -1};
    for (size_t i = 0; i < 6; i++)
        assert_near(matrix.values[i], expected[i]);
    g_free(matrix.values);
}

static void constant_and_empty_features_go(void)
{
    assert_kept("a,b,c,is_vuln\n1,,1,0\n1,,2,1\n", false, "c");
}

/* Of 40 rows, the first `ones` are 1, the next `others` are all different, and the rest are 0. */
static char *mostly_zero_table(int ones, int others)
{
    GString *table = g_string_new("a,is_vuln\n");
    for (int row = 0; row < 40; row++) {
        int value = 0;
        if (row < ones)
            value = 1;
        else if (row < ones + others)
            value = 2 + row;
        g_string_append_printf(table, "%d,%d\n", value, row % 2);
    }
    return g_string_free(table, false);
}

static void near_zero_variance_needs_a_ratio_and_few_values(void)
{
    g_autofree char *ratio_39 = mostly_zero_table(1, 0);
    assert_kept(ratio_39, true, "");
    assert_kept(ratio_39, false, "a");

    g_autofree char *ratio_19 = mostly_zero_table(2, 0);
    assert_kept(ratio_19, true, "a");

    g_autofree char *four_values = mostly_zero_table(0, 3);
    assert_kept(four_values, true, "");

    g_autofree char *five_values = mostly_zero_table(0, 4);
    assert_kept(five_values, true, "a");
}

/* u and v are uncorrelated, and m = sign * (u + mix * v), so |r(u, m)| = 1 / sqrt(1 + mix^2). */
static char *mixed_table(const char *header, double mix, int sign)
{
    GString *table = g_string_new(header);
    for (int row = 0; row < 4; row++) {
        int u = row % 2;
        int v = row / 2;
        double m = sign * (u + mix * v);
        if (header[0] == 'm')
            g_string_append_printf(table, "%g,%d,%d,%d\n", m, u, v, u);
        else
            g_string_append_printf(table, "%d,%d,%g,%d\n", u, v, m, u);
    }
    return g_string_free(table, false);
}

static void of_a_correlated_pair_the_one_more_like_the_rest_goes(void)
{
    g_autofree char *r_894 = mixed_table("u,v,m,is_vuln\n", 0.5, 1);
    assert_kept(r_894, true, "uvm");

    g_autofree char *r_912 = mixed_table("u,v,m,is_vuln\n", 0.45, 1);
    assert_kept(r_912, true, "uv");
    assert_kept(r_912, false, "uvm");

    g_autofree char *negative_and_first = mixed_table("m,u,v,is_vuln\n", 0.45, -1);
    assert_kept(negative_and_first, true, "uv");
}

static void projects_are_centred_on_their_own_logarithms(void)
{
    g_autoptr(Dataset) dataset =
        dataset_from_text("subject,a,is_vuln\np,0,0\np,3,1\nq,9,0\nq,39,1\nq,,0\n");
    dataset_centre_projects(dataset);

    /* One plus the value is 1 and 4 in p, and ten times that in q. */
    const float *values = dataset_column(dataset, 0);
    for (size_t row = 0; row < 4; row++)
        assert_near(values[row], row % 2 ? M_LN2 : -M_LN2);
    g_assert_true(isnan(values[4]));
}

static void the_papers_floor_of_complexity_is_seen_and_applied(void)
{
    g_autoptr(Dataset) theirs = dataset_from_text("ccn,is_vuln\n2,0\n2,0\n7,1\n");
    g_autoptr(Dataset) large = dataset_from_text("ccn,is_vuln\n3,0\n4,0\n7,1\n");
    g_autoptr(Dataset) ours = dataset_from_text("ccn,ccn_loc,is_vuln\n1,0.25,0\n2,0.5,0\n7,1,1\n");
    g_assert_true(dataset_has_ccn_floor(theirs));
    g_assert_false(dataset_has_ccn_floor(large));
    g_assert_false(dataset_has_ccn_floor(ours));

    dataset_apply_ccn_floor(ours);
    const float ccn[] = {2, 2, 7};
    const float per_line[] = {0.5f, 0.5f, 1};
    g_assert_cmpmem(dataset_column(ours, 0), sizeof ccn, ccn, sizeof ccn);
    g_assert_cmpmem(dataset_column(ours, 1), sizeof per_line, per_line, sizeof per_line);
}

/* Project p has rows 0 to 9, of which two are vulnerable; q has rows 10 to 19, and none. */
static void count_draws(Sampling sampling, guint64 number, int draws[20])
{
    g_autoptr(GString) table = g_string_new("subject,row,is_vuln\n");
    for (int row = 0; row < 20; row++)
        g_string_append_printf(table, "%s,%d,%d\n", row < 10 ? "p" : "q", row, row < 2);
    g_autoptr(Dataset) dataset = dataset_from_text(table->str);
    g_autoptr(GArray) rows = first_rows(20);

    Recipe recipe = {.sampling = sampling, .bag = 1, .seed = 1};
    g_autoptr(TrainingSample) sample = training_sample_new(dataset, rows, &recipe, number);

    KeptFeature scale = g_array_index(sample->kept, KeptFeature, 0);
    for (size_t i = 0; i < sample->matrix.rows; i++) {
        long row = lroundf(scale.low + scale.range * sample->matrix.values[i]);
        g_assert_cmpint(sample->labels[i], ==, row < 2);
        draws[row]++;
    }
}

static int sum_of(const int *draws, int from, int to)
{
    int sum = 0;
    for (int row = from; row < to; row++)
        sum += draws[row];
    return sum;
}

static void downsampling_keeps_the_rare_class_and_draws_as_many_others(void)
{
    int draws[20] = {0};
    for (guint64 number = 0; number < 20; number++)
        count_draws(SAMPLING_DOWN, number, draws);

    g_assert_cmpint(draws[0], ==, 20);
    g_assert_cmpint(draws[1], ==, 20);
    g_assert_cmpint(sum_of(draws, 2, 20), ==, 40);
    g_assert_cmpint(sum_of(draws, 10, 20), >, 10);
    g_assert_cmpint(sum_of(draws, 2, 10), >, 10);
}

static void upsampling_repeats_the_rare_class(void)
{
    int draws[20] = {0};
    count_draws(SAMPLING_UP, 0, draws);

    g_assert_cmpint(sum_of(draws, 0, 2), ==, 18);
    g_assert_cmpint(MIN(draws[0], draws[1]), >, 1);
    for (int row = 2; row < 20; row++)
        g_assert_cmpint(draws[row], ==, 1);
}

static void sampling_by_subject_stays_within_each_project(void)
{
    int draws[20] = {0};
    for (guint64 number = 0; number < 5; number++)
        count_draws(SAMPLING_SUBJECT, number, draws);

    g_assert_cmpint(sum_of(draws, 2, 10), ==, 10);
    g_assert_cmpint(sum_of(draws, 10, 20), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/preprocess/scaling", scaling_knows_only_the_training_rows);
    g_test_add_func("/preprocess/constant", constant_and_empty_features_go);
    g_test_add_func("/preprocess/variance", near_zero_variance_needs_a_ratio_and_few_values);
    g_test_add_func("/preprocess/correlation",
                    of_a_correlated_pair_the_one_more_like_the_rest_goes);
    g_test_add_func("/preprocess/centring", projects_are_centred_on_their_own_logarithms);
    g_test_add_func("/preprocess/floor", the_papers_floor_of_complexity_is_seen_and_applied);
    g_test_add_func("/preprocess/down", downsampling_keeps_the_rare_class_and_draws_as_many_others);
    g_test_add_func("/preprocess/up", upsampling_repeats_the_rare_class);
    g_test_add_func("/preprocess/subject", sampling_by_subject_stays_within_each_project);
    return g_test_run();
}
