/* The plug-in as AFL++ calls it, under a fake clock. */
#include "base/files.h"
#include "base/scratch.h"

#include <time.h>

static double fake_time_s;

static int read_fake_clock(clockid_t clock G_GNUC_UNUSED, struct timespec *now)
{
    now->tv_sec = (time_t)fake_time_s;
    now->tv_nsec = (long)((fake_time_s - (double)now->tv_sec) * 1e9);
    return 0;
}

#define clock_gettime read_fake_clock
#include "fuzz/runtime/plugin.c" /* NOLINT(bugprone-suspicious-include) */

#define NEAR "out/main/queue/id:000000"
#define FAR "out/main/queue/id:000001"
#define TURNS 1000

typedef struct {
    Scratch *scratch;
    MapHeader *map;
    RankTable *table;
    void *plugin;
} Bench;

static void *new_shared_file(const char *path, size_t bytes)
{
    g_assert_true(g_file_set_contents(path, "", 0, NULL));
    g_assert_cmpint(truncate(path, (off_t)bytes), ==, 0);
    return map_file(path, bytes);
}

static void set_up(Bench *bench, const void *is_control)
{
    bench->scratch = scratch_new(NULL);
    g_autofree char *map = g_build_filename(bench->scratch->path, MAP_NAME, NULL);
    g_autofree char *table = g_strconcat(map, ".main", NULL);
    bench->map = new_shared_file(map, sizeof(MapHeader));
    bench->table = new_shared_file(table, sizeof(RankTable));
    bench->table->ranks[0] = 1;
    bench->table->ranks[1] = 128;

    g_setenv(ENV_MAP, map, true);
    g_unsetenv(ENV_CONTROL);
    if (is_control)
        g_setenv(ENV_CONTROL, "1", true);
    bench->plugin = afl_custom_init(NULL, 1);
}

static void tear_down(Bench *bench, const void *is_control G_GNUC_UNUSED)
{
    afl_custom_deinit(bench->plugin);
    scratch_free(bench->scratch);
}

/* Offers an entry after some other has run. */
static bool offer(Bench *bench, const char *entry)
{
    bench->map->inputs++;
    return afl_custom_queue_get(bench->plugin, entry);
}

static bool runs_after(Bench *bench, double passed_s)
{
    uint8_t input = 0, *output;
    fake_time_s += passed_s;
    return afl_custom_post_process(bench->plugin, &input, 1, &output) == 1;
}

static void far_entries_are_mostly_refused(Bench *bench, const void *data G_GNUC_UNUSED)
{
    unsigned near = 0, far = 0;
    for (int i = 0; i < TURNS; i++) {
        near += offer(bench, NEAR);
        far += offer(bench, FAR);
    }
    offer(bench, NEAR);

    /* The limit is 1 + 255 u^4, so it reaches 128 with a chance of 0.16. */
    g_assert_cmpuint(near, ==, TURNS);
    g_assert_cmpfloat_with_epsilon((double)far / TURNS, 0.16, 0.04);
    g_assert_cmpuint(bench->table->turns.steered, ==, near + far);
    g_assert_cmpuint(bench->table->turns.far, ==, 0);
}

static void a_turn_that_is_insisted_on_counts_as_far(Bench *bench, const void *data G_GNUC_UNUSED)
{
    while (offer(bench, FAR))
        continue;
    while (!afl_custom_queue_get(bench->plugin, FAR))
        continue;

    offer(bench, NEAR);
    g_assert_cmpuint(bench->table->turns.far, ==, 1);
}

static void turns_end_by_rank(Bench *bench, const void *data G_GNUC_UNUSED)
{
    offer(bench, NEAR);
    g_assert_true(runs_after(bench, 3.9));
    g_assert_false(runs_after(bench, 0.2));

    while (!offer(bench, FAR))
        continue;
    g_assert_true(runs_after(bench, 0.4));
    g_assert_false(runs_after(bench, 0.2));

    bench->table->ranks[1] = 0;
    g_assert_true(offer(bench, FAR));
    g_assert_true(runs_after(bench, 1000));

    /* As when the first turn begins before the first ranks are there. */
    bench->table->ranks[1] = 1;
    g_assert_false(runs_after(bench, 0));
}

static void the_control_only_cuts_turns(Bench *bench, const void *data G_GNUC_UNUSED)
{
    unsigned long_turns = 0;
    for (int i = 0; i < TURNS; i++) {
        g_assert_true(offer(bench, FAR));
        g_assert_true(runs_after(bench, 0.4));
        long_turns += runs_after(bench, 3.5);
        g_assert_false(runs_after(bench, 0.2));
    }
    g_assert_cmpfloat_with_epsilon((double)long_turns / TURNS, 0.5, 0.05);
}

static void two_thirds_of_the_time_can_stay_unsteered(Bench *bench, const void *data G_GNUC_UNUSED)
{
    afl_custom_deinit(bench->plugin);
    g_setenv(ENV_SHARED, "1", true);
    bench->plugin = afl_custom_init(NULL, 1);
    g_unsetenv(ENV_SHARED);

    unsigned uncut = 0;
    for (int i = 0; i < TURNS; i++) {
        for (bool is_taken = offer(bench, FAR); !is_taken;)
            is_taken = offer(bench, FAR);
        uncut += runs_after(bench, 1);
    }
    g_assert_cmpfloat_with_epsilon((double)uncut / TURNS, 0.67, 0.01);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/plugin/refusals", Bench, NULL, set_up, far_entries_are_mostly_refused, tear_down);
    g_test_add("/plugin/far", Bench, NULL, set_up, a_turn_that_is_insisted_on_counts_as_far,
               tear_down);
    g_test_add("/plugin/turns", Bench, NULL, set_up, turns_end_by_rank, tear_down);
    g_test_add("/plugin/share", Bench, NULL, set_up, two_thirds_of_the_time_can_stay_unsteered,
               tear_down);
    g_test_add("/plugin/control", Bench, "control", set_up, the_control_only_cuts_turns, tear_down);
    return g_test_run();
}
