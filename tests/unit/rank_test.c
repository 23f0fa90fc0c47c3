#include "stats/rank_test.h"

#include <glib.h>

static void gives_known_values(void)
{
    /* Of the 252 ways to choose five ranks, two are this extreme. */
    RankTest apart = rank_test((double[]){6, 7, 8, 9, 10}, 5, (double[]){1, 2, 3, 4, 5}, 5);
    g_assert_cmpfloat(apart.a12, ==, 1);
    g_assert_cmpfloat_with_epsilon(apart.p, 2.0 / 252, 1e-12);
    RankTest tied = rank_test((double[]){1, 2}, 2, (double[]){2, 2, 3}, 3);
    g_assert_cmpfloat_with_epsilon(tied.a12, 1.0 / 6, 1e-12);
    g_assert_cmpfloat_with_epsilon(tied.p, 0.6, 1e-12);
    g_assert_cmpfloat(rank_test((double[]){1, 1}, 2, (double[]){1}, 1).p, ==, 1);
}

static void approximates_large_samples(void)
{
    double a[40], b[40];
    for (int i = 0; i < 40; i++)
        a[i] = (b[i] = i) + 5.5;
    /* U is 1005, against a mean of 800 and a deviation of 103.92. */
    g_assert_cmpfloat_with_epsilon(rank_test(a, 40, b, 40).p, 0.0491, 1e-4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rank-test/exact", gives_known_values);
    g_test_add_func("/rank-test/normal", approximates_large_samples);
    return g_test_run();
}
