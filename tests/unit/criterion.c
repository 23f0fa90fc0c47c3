/* Seeded properties of the stopping criterion. */
#include "stopping/rules/criterion.h"

#define ROUNDS 300

static Trial *random_trial(GRand *random)
{
    Trial *trial = trial_new("s", "f", "1");
    Tick tick = tick_at(0);
    tick.values[MEASURE_COVERAGE] = tick.bugs = 0;
    for (int i = 0; i < 60; i++) {
        tick.time_s += g_rand_int_range(random, 1, 20);
        tick.values[MEASURE_COVERAGE] +=
            g_rand_int_range(random, 0, i + 1) < 5 ? g_rand_int_range(random, 1, 4) : 0;
        g_array_append_val(trial->samples, tick);
    }
    return trial;
}

static double stop_s(const Trial *trial, double window_s, double epsilon)
{
    return criterion_stop(&(Criterion){MEASURE_COVERAGE, window_s, .epsilon = epsilon}, trial)
        ->time_s;
}

/* Definition 3, word for word. */
static double stop_by_definition_s(const Trial *trial, double window_s, double epsilon)
{
    for (const Tick *now = trial_sample(trial, 0); now <= trial_end(trial); now++) {
        gssize before = trial_sample_before(trial, now->time_s - window_s);
        if (before >= 0 &&
            now->values[MEASURE_COVERAGE] - trial_sample(trial, before)->values[MEASURE_COVERAGE] <=
                epsilon)
            return now->time_s;
    }
    return trial_end(trial)->time_s;
}

static void agrees_with_the_definition_and_is_monotonic(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        Trial *trial = random_trial(random);
        double window_s = g_rand_int_range(random, 1, 200),
               epsilon = g_rand_int_range(random, 0, 3);
        double stop = stop_s(trial, window_s, epsilon);
        g_assert_cmpfloat(stop, ==, stop_by_definition_s(trial, window_s, epsilon));
        g_assert_cmpfloat(stop_s(trial, window_s + g_rand_int_range(random, 1, 50), epsilon), >=,
                          stop);
        g_assert_cmpfloat(stop_s(trial, window_s, epsilon + 1), <=, stop);
        trial_free(trial);
    }
}

static void a_growing_timeline_stops_where_the_whole_one_does(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        Trial *whole = random_trial(random), *growing = trial_new("s", "f", "1");
        whole->min_time_s = growing->min_time_s = g_rand_int_range(random, 0, 200);
        Stopper stopper = {
            .criterion = {MEASURE_COVERAGE, 90, .floor_window_s = 30,
                          .rate = {5, g_rand_double_range(random, 1, 5), {-0.5, -0.5}}}};
        do
            g_array_append_vals(growing->samples, trial_sample(whole, growing->samples->len), 1);
        while (!stopper_advance(&stopper, growing) && growing->samples->len < whole->samples->len);
        g_assert_cmpfloat(trial_end(growing)->time_s, ==,
                          criterion_stop(&stopper.criterion, whole)->time_s);
        g_assert_cmpfloat(trial_end(growing)->time_s, >=, whole->min_time_s);
        trial_free(whole);
        trial_free(growing);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/criterion/definition", agrees_with_the_definition_and_is_monotonic);
    g_test_add_func("/criterion/live", a_growing_timeline_stops_where_the_whole_one_does);
    return g_test_run();
}
