#include "fuzz/steer/schedule.h"

#include <glib.h>

/* The states of the first of two places, one letter an interval, given its hits in each. */
static char *trace(double score, const char *hits)
{
    ScheduledPlace places[] = {{score, .next_skips = 1}, {score, .next_skips = 1}};
    GString *states = g_string_new("a");
    for (; *hits; hits++) {
        places[0].interval_hits = *hits - '0';
        schedule_update(places, 2, 10);
        g_string_append_c(states, "apf"[places[0].state]);
    }
    return g_string_free(states, false);
}

static void follows_the_papers_traces(void)
{
    static const char *const cases[][2] = {
        {"000000000", "apappapppa"}, /* never reached */
        {"000100", "apapapa"},       /* a hit starts the pauses afresh */
        {"2210", "aaaff"},           /* half of 10 inputs finishes it, over several intervals */
        {"05", "apf"},               /* a paused place still collects hits */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *states = trace(1, cases[i][0]);
        g_assert_cmpstr(states, ==, cases[i][1]);
    }
}

/* The state of a place with a quarter of all scores, after an interval of 100 inputs. */
static PlaceState state_after(uint64_t hits, PlaceState state_of_the_other)
{
    ScheduledPlace places[] = {{.score = 0.1, .interval_hits = hits, .next_skips = 1},
                               {.score = 0.3, .state = state_of_the_other, .next_skips = 1}};
    schedule_update(places, 2, 100);
    return places[0].state;
}

/* Algorithm 2. */
static void a_place_is_due_its_scores_share_of_the_inputs(void)
{
    g_assert_cmpint(state_after(24, PLACE_ACTIVE), ==, PLACE_ACTIVE);
    g_assert_cmpint(state_after(25, PLACE_ACTIVE), ==, PLACE_FINISHED);
    g_assert_cmpint(state_after(25, PLACE_PAUSED), ==, PLACE_FINISHED);
    g_assert_cmpint(state_after(99, PLACE_FINISHED), ==, PLACE_ACTIVE);
}

static void a_finished_place_leaves_its_share_to_those_after_it(void)
{
    ScheduledPlace places[] = {{.score = 0.2, .interval_hits = 50},
                               {.score = 0.1, .interval_hits = 49},
                               {.score = 0.1, .interval_hits = 50},
                               {.score = 0}};
    schedule_update(places, 4, 100);

    g_assert_cmpint(places[0].state, ==, PLACE_FINISHED);
    g_assert_cmpint(places[1].state, ==, PLACE_ACTIVE);
    g_assert_cmpint(places[2].state, ==, PLACE_FINISHED);
    g_assert_cmpint(places[3].state, ==, PLACE_FINISHED);
}

static void reactivates_high_scores_once_all_are_finished(void)
{
    ScheduledPlace places[] = {{0.5, .interval_hits = 10, .next_skips = 1},
                               {0.4, .interval_hits = 10, .next_skips = 1}};
    g_assert_false(schedule_update(places, 2, 0));
    g_assert_true(schedule_update(places, 2, 10));
    g_assert_cmpint(places[0].state, ==, PLACE_ACTIVE);
    g_assert_cmpint(places[1].state, ==, PLACE_FINISHED);
    places[0].interval_hits = 0;
    schedule_update(places, 2, 10);
    g_assert_false(schedule_any_active(places, 2));
}

static void takes_the_harmonic_mean_over_active_places(void)
{
    ScheduledPlace places[] = {
        {.distances = (Distance[]){{0, 2}, {1, 0}}, .n_distances = 2},
        {.distances = (Distance[]){{0, 6}}, .n_distances = 1},
        {.state = PLACE_PAUSED, .distances = (Distance[]){{0, 1}, {2, 1}}, .n_distances = 2}};
    double table[3];
    schedule_mean_distances(places, 3, table, 3);
    g_assert_cmpfloat_with_epsilon(table[0], 3, 1e-12);
    g_assert_cmpfloat(table[1], ==, -1);
    g_assert_cmpfloat(table[2], ==, -1);
}

static void grows_intervals_logarithmically(void)
{
    g_assert_cmpfloat(schedule_interval_s(3600, 0), ==, 3600);
    g_assert_cmpfloat(schedule_interval_s(3600, 3600), ==, 3750);
    g_assert_cmpfloat(schedule_interval_s(3600, 24 * 3600), ==, 4296);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/schedule/traces", follows_the_papers_traces);
    g_test_add_func("/schedule/shares", a_place_is_due_its_scores_share_of_the_inputs);
    g_test_add_func("/schedule/left-over", a_finished_place_leaves_its_share_to_those_after_it);
    g_test_add_func("/schedule/reactivation", reactivates_high_scores_once_all_are_finished);
    g_test_add_func("/schedule/table", takes_the_harmonic_mean_over_active_places);
    g_test_add_func("/schedule/intervals", grows_intervals_logarithmically);
    return g_test_run();
}
