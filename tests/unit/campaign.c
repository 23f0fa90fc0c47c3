/* Whole campaigns on a fake clock, with random pauses, kills, resumes and crashes. */
#include "fuzz/campaign/campaign.h"
#include "base/scratch.h"
#include "fake_engine.h"
#include "fuzz/campaign/status_file.h"
#include "stopping/timeline/campaigns.h"

#include <math.h>

#define SEEDS 30
#define FUNCTIONS 30
#define WINDOW_S 6
#define STEP_S 0.1
#define MAX_INSTANCES 2

typedef struct {
    Campaign *campaign; /* NULL while it is down */
    FakeEngine *fake;
    int frozen_steps, paused_steps;
    bool pause_shows; /* a stopped process does, and a frozen cgroup does not */
} Instance;

typedef struct {
    GRand *random;
    RunOptions options;
    GPtrArray *warnings;
    Instance instances[MAX_INSTANCES];
    double now_s;
    double running_s;   /* in which some fuzzer really ran */
    GArray *gains_s;    /* the running time at each gain of the measure */
    GPtrArray *crashes; /* the content of each input */
    bool is_reached[FUNCTIONS];
} World;

static bool chance(World *world, double probability)
{
    return g_rand_double(world->random) < probability;
}

static void start(World *world, Instance *instance)
{
    g_autoptr(GError) error = NULL;
    *instance = (Instance){.fake = fake_engine_new(world->options.folder, FUNCTIONS)};
    instance->fake->polls_a_count = g_rand_int_range(world->random, 0, 4);
    instance->fake->polls_a_rerun = g_rand_int_range(world->random, 0, 30);
    instance->campaign =
        campaign_new(&world->options, &instance->fake->engine, world->warnings, &error);
    g_assert_no_error(error);
}

static void crash(World *world, FakeEngine *fake)
{
    g_autoptr(GString) input = g_string_new(NULL);
    g_string_printf(input, "id:%06u", world->crashes->len);
    g_assert_true(file_write_below(fake->crash_folder, input->str, input, NULL));
    strings_add(world->crashes, input->str);
}

/* A fuzzer runs its corpus again, so it reaches all that was ever reached. */
static void fuzz(World *world, FakeEngine *fake)
{
    size_t function = g_rand_int_range(world->random, 0, FUNCTIONS);
    if (chance(world, 0.05) && !world->is_reached[function]) {
        world->is_reached[function] = true;
        g_array_append_val(world->gains_s, world->running_s);
    }
    for (size_t i = 0; i < FUNCTIONS; i++)
        fake_function(fake, i)->inputs += world->is_reached[i];

    fake->coverage_map->inputs += 10;
    fake->coverage_map->cpu_s += STEP_S;
    if (chance(world, 0.03))
        crash(world, fake);
    if (chance(world, 0.3))
        g_assert_true(collector_scan(fake->collector, &(bool){0}, NULL));
}

/* Returns whether its fuzzer ran. */
static bool run_fuzzer(World *world, Instance *instance)
{
    FakeEngine *fake = instance->fake;
    if (!instance->campaign || !fake->collector || fake->is_stopping)
        return false;

    if (!instance->paused_steps && chance(world, 0.01)) {
        instance->pause_shows = chance(world, 0.5);
        instance->paused_steps =
            g_rand_int_range(world->random, instance->pause_shows ? 1 : 12, 150);
    }
    fake->is_paused = instance->paused_steps && instance->pause_shows;
    if (instance->paused_steps) {
        instance->paused_steps--;
        return false;
    }

    fuzz(world, fake);
    return true;
}

/* Returns whether the campaign is over. */
static bool supervise(World *world, Instance *instance)
{
    if (!instance->campaign && chance(world, 0.05))
        start(world, instance);
    if (!instance->campaign)
        return false;

    /* vpfuzz alone is frozen, or everything is. */
    if (!instance->frozen_steps && chance(world, 0.005)) {
        instance->frozen_steps = g_rand_int_range(world->random, 6, 150);
        instance->paused_steps =
            chance(world, 0.5) ? instance->frozen_steps : instance->paused_steps;
    }
    if (instance->frozen_steps && instance->frozen_steps--)
        return false;

    if (chance(world, 0.002))
        campaign_interrupt(instance->campaign);
    campaign_step(instance->campaign, world->now_s);
    g_assert_no_error((GError *)campaign_error(instance->campaign));

    bool has_ended = campaign_has_ended(instance->campaign);
    bool is_over = has_ended && campaign_result(instance->campaign)->reason == END_SATURATED;
    if (has_ended || chance(world, 0.005))
        g_clear_pointer(&instance->campaign, campaign_free);
    return is_over;
}

static void run_until_saturated(World *world, size_t instances)
{
    for (bool is_over = false; !is_over; world->now_s += STEP_S) {
        bool has_run = false;
        for (size_t i = 0; i < instances; i++)
            has_run |= run_fuzzer(world, &world->instances[i]);
        world->running_s += has_run ? STEP_S : 0;

        for (size_t i = 0; i < instances; i++)
            is_over |= supervise(world, &world->instances[i]);
    }
    for (size_t i = 0; i < instances; i++)
        g_clear_pointer(&world->instances[i].campaign, campaign_free);
}

/* The same command once more, with nothing in its way. */
static Status *run_undisturbed(World *world)
{
    Instance *instance = world->instances;
    world->options.needs_all_reruns = true;

    for (start(world, instance); !campaign_has_ended(instance->campaign); world->now_s += STEP_S) {
        if (instance->fake->collector && !instance->fake->is_stopping) {
            instance->fake->coverage_map->inputs++;
            world->running_s += STEP_S;
        }
        campaign_step(instance->campaign, world->now_s);
    }
    campaign_free(instance->campaign);
    return status_load(world->options.folder, world->warnings, NULL);
}

static void check_no_crash_is_lost(const World *world, const Status *result)
{
    g_assert_cmpfloat(result->listing.found.crashes, ==, world->crashes->len);
    g_assert_cmpfloat(result->listing.pending, ==, 0);

    for (guint i = 0; i < world->crashes->len; i++) {
        const char *content = world->crashes->pdata[i];
        g_autofree char *id = text_digest(content, strlen(content));
        g_autofree char *path = g_build_filename(world->options.folder, INPUTS_FOLDER, id, NULL);
        g_autoptr(GString) kept = file_read(path, NULL);
        g_assert_cmpstr(kept->str, ==, content);
    }
}

/* Gains that came after the last sample, as while the team was being told, are not its fault. */
static void check_a_window_was_run(const World *world, const Status *result)
{
    size_t seen = (size_t)result->functions_covered;
    double last_gain_s = seen ? g_array_index(world->gains_s, double, seen - 1) : 0;
    g_assert_cmpfloat(world->running_s - last_gain_s, >=, WINDOW_S - 1e-6);
}

static void check_replay_agrees(const World *world, const Status *result)
{
    g_autoptr(GPtrArray) paths = strings_new();
    strings_add(paths, world->options.folder);
    CampaignOptions options = {.cutoff = NAN, .bug_rule = DEFAULT_BUG_RULE, .jobs = 1};
    g_autoptr(Campaigns) campaigns = campaigns_load(paths, &options, world->warnings, NULL);

    /* One more sample tells a replay that fails to stop from one that stops at the end. That does
     * not work for crashes, since those that come during the stop count at the last sample. */
    Trial *trial = campaigns->trials->pdata[0];
    Tick later = *trial_end(trial);
    later.time_s += 1000;
    if (world->options.rule->fallback.measure != MEASURE_CRASHES)
        g_array_append_val(trial->samples, later);

    const Tick *stop = criterion_stop(&world->options.rule->fallback, trial);
    g_assert_cmpfloat_with_epsilon(stop->time_s, result->stop_s, 1e-9);
    g_assert_cmpfloat(fmax(stop->bugs, 0), ==, result->listing.bugs);
}

static void run_world(guint32 seed)
{
    static const Criterion criteria[] = {
        {.measure = MEASURE_FUNCTIONS, .window_s = WINDOW_S},
        {.measure = MEASURE_CRASHES, .window_s = WINDOW_S},
    };
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(GPtrArray) crashes = strings_new();
    g_autoptr(GArray) gains_s = g_array_new(false, false, sizeof(double));
    g_autoptr(Rule) rule = rule_new(0);
    rule->fallback = criteria[seed % 4 == 3];

    World world = {.random = random,
                   .warnings = warnings,
                   .crashes = crashes,
                   .gains_s = gains_s,
                   .now_s = 1000,
                   .options = {.folder = scratch->path,
                               .rule = rule,
                               .sample_s = seed % 3 ? 1 : 0.7,
                               .max_time_s = 1e6,
                               .min_time_s = NAN,
                               .stall_s = 10,
                               .min_inputs = seed % 5 ? 0 : 900}};
    run_until_saturated(&world, 1 + seed % MAX_INSTANCES);
    g_autoptr(Status) first = status_load(scratch->path, warnings, NULL);
    if (rule->fallback.measure == MEASURE_FUNCTIONS)
        check_a_window_was_run(&world, first);

    g_autoptr(Status) result = run_undisturbed(&world);
    g_assert_cmpint(result->reason, ==, END_SATURATED);
    g_assert_cmpfloat(result->stop_s, <=, world.running_s + 1e-6);
    check_no_crash_is_lost(&world, result);
    check_replay_agrees(&world, result);
}

static void test_random_campaigns(void)
{
    for (guint32 seed = 0; seed < (g_test_slow() ? 20 * SEEDS : SEEDS); seed++) {
        if (g_test_verbose())
            g_test_message("seed %u", seed);
        run_world(seed);
    }
}

static double age_after(const Heartbeat *pulses, size_t count, double step_s)
{
    RunClock clock = {0};
    for (size_t i = 0; i < count; i++)
        run_clock_advance(&clock, (i + 1.0) * step_s, pulses[i]);
    return run_clock_age_s(&clock);
}

static void test_clock(void)
{
    const Heartbeat slow_start[] = {{.cpu_s = 1}, {.cpu_s = 2}, {.activity = 1, .cpu_s = 3}};
    g_assert_cmpfloat(age_after(slow_start, 3, 0.25), ==, 0.25);

    const Heartbeat slow_input[] = {
        {.activity = 1}, {.activity = 1, .cpu_s = 1}, {.activity = 1, .cpu_s = 2}};
    g_assert_cmpfloat(age_after(slow_input, 3, 0.25), ==, 0.75);
    g_assert_cmpfloat(age_after(slow_input, 3, 9), ==, 0.3);

    const Heartbeat waits[] = {
        {.activity = 1}, {.activity = 1}, {.activity = 1}, {.activity = 1}, {.activity = 2}};
    g_assert_cmpfloat(age_after(waits, 5, 0.25), ==, 1.25);
    g_assert_cmpfloat(age_after(waits, 5, 0.5), ==, 1);

    const Heartbeat stopped[] = {
        {.activity = 1}, {.activity = 2, .is_paused = true}, {.activity = 3}};
    g_assert_cmpfloat(age_after(stopped, 3, 0.25), ==, 0.5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/campaign/clock", test_clock);
    g_test_add_func("/campaign/random-pauses-kills-resumes-and-crashes", test_random_campaigns);
    return g_test_run();
}
