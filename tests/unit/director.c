/* SASTFuzz, section 3.2, on a real binary with a queue that the test writes. No fuzzer runs. */
#include "fuzz/steer/director.h"
#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/binary/probes.h"
#include "fuzz/fuzzers/fuzzer.h"
#include "fuzz/runtime/layout.h"

#include <fcntl.h>
#include <unistd.h>

/* Three deviation blocks lie 3, 2 and 1 steps before the place on line 10. */
static const char source[] = "#include <unistd.h>\n"
                             "volatile int sink;\n"
                             "int main(void)\n"
                             "{\n"
                             "    char d[3] = {0};\n"
                             "    read(0, d, 3);\n"
                             "    if (d[0] == 'a')\n"
                             "        if (d[1] == 'b')\n"
                             "            if (d[2] == 'c')\n"
                             "                sink = 1;\n"
                             "}\n";

/* Their distances are 2.5, none as it reaches the place, 3, 2 and 3. */
static const char *const queue[] = {"a--", "abc", "---", "ab-", "-b-"};
#define N_ENTRIES G_N_ELEMENTS(queue)

/* The shares of entries that are as near or nearer are 3/5, the nearest, 5/5, 2/5 and 5/5. The last
 * rank is for an entry that has not been found yet. */
static const guint8 steered[N_ENTRIES + 1] = {154, 1, 255, 103, 255, 255};
static const guint8 unsteered[N_ENTRIES + 1] = {0};

static Scratch *project;
static GPtrArray *fuzzers;

static void write_below(const char *name, const char *text)
{
    g_autoptr(GString) content = g_string_new(text);
    g_assert_true(file_write_below(project->path, name, content, NULL));
}

static void set_up_project(void)
{
    project = scratch_new(NULL);
    write_below("toy.c", source);
    write_below("targets.csv", "file,line,score\ntoy.c,10,0.4\n");
    for (size_t id = 0; id < N_ENTRIES; id++) {
        g_autofree char *name = g_strdup_printf("out/default/queue/id:%06zu", id);
        write_below(name, queue[id]);
    }

    g_autofree char *vpfuzz = bundled_path("../../bin/vpfuzz");
    const char *compile[] = {
        "env", "VPFUZZ_TARGETS=targets.csv", vpfuzz, "cc", "clang", "-w", "toy.c", "-o", "toy",
        NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) output = process_run(compile, project->path, 120, &error);
    g_assert_no_error(error);

    const char *command[] = {"/usr/bin/afl-fuzz", "-i", "in", "-o", "out", "--", "./toy", NULL};
    g_auto(GStrv) environment = g_get_environ();
    fuzzers = fuzzers_new();
    fuzzers_add(fuzzers, fuzzer_new(command, project->path, environment));
}

static Director *start_director(Direction direction, const Scratch *scratch)
{
    g_autofree char *places = g_build_filename(project->path, "targets.csv", NULL);
    DirectorOptions options = {
        .places_path = places, .direction = direction, .first_interval_s = 100};

    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(GError) error = NULL;
    Director *director = director_new(&options, fuzzers, scratch->path, warnings, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(warnings->len, ==, 0);
    return director;
}

static void assert_ranks(Director *director, const Scratch *scratch, const guint8 *expected)
{
    for (bool is_busy = true; is_busy; g_usleep(1000)) {
        is_busy = false;
        g_assert_true(director_steer(director, fuzzers, 0, &is_busy, NULL));
    }

    g_autofree char *path = g_build_filename(scratch->path, MAP_NAME ".default", NULL);
    g_autoptr(GString) table = file_read(path, NULL);
    for (size_t id = 0; id <= N_ENTRIES; id++)
        g_assert_cmpuint((guint8)table->str[id], ==, expected[id]);

    /* Only the queue and a margin are written, and not all four million ranks. */
    g_assert_true(table->len < RANKED_ENTRIES || table->str[RANKED_ENTRIES - 1] == 0);
}

/* Ends an interval of 100 inputs, of which `hits` reached every block. */
static void end_interval(Director *director, CoverageMap *counts, guint64 hits)
{
    counts->inputs += 100;
    for (guint i = 0; i < counts->probes->len; i++)
        ((Probe *)counts->probes->pdata[i])->inputs += hits;

    g_assert_true(director_end_interval(director, (double)counts->inputs, counts, NULL, NULL));
}

static void assert_status(const Director *director, const CoverageMap *counts, const char *mode,
                          const char *state)
{
    g_auto(SteeringStatus) status;
    steering_status_init(&status);
    director_add_status(director, counts, &status);
    const PlaceFigures *first = status.places->pdata[0];

    g_assert_cmpstr(status.mode, ==, mode);
    g_assert_cmpstr(place_state_names[first->state], ==, state);
}

static CoverageMap *probes_of_the_toy(void)
{
    const Fuzzer *fuzzer = fuzzers->pdata[0];
    CoverageMap *counts = coverage_map_new();
    g_assert_true(binary_read_probes(fuzzer->target, counts, NULL, NULL));
    return counts;
}

static void a_static_schedule_ranks_by_distance_for_ever(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_STATIC, scratch);
    g_autoptr(CoverageMap) counts = probes_of_the_toy();
    assert_ranks(director, scratch, steered);

    end_interval(director, counts, 0);
    assert_status(director, counts, "exploitation", "active");
    assert_ranks(director, scratch, steered);
}

static void a_dynamic_schedule_pauses_resumes_and_finishes(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_DYNAMIC, scratch);
    g_autoptr(CoverageMap) counts = probes_of_the_toy();
    assert_ranks(director, scratch, steered);

    end_interval(director, counts, 0);
    assert_status(director, counts, "exploration", "paused");
    assert_ranks(director, scratch, unsteered);

    end_interval(director, counts, 60);
    assert_status(director, counts, "exploitation", "active");
    assert_ranks(director, scratch, steered);

    /* A lone place is due as many hits as one interval has inputs. */
    end_interval(director, counts, 39);
    assert_status(director, counts, "exploitation", "active");
    end_interval(director, counts, 1);
    assert_status(director, counts, "exploration", "finished");
    assert_ranks(director, scratch, unsteered);
}

static void intervals_grow_with_the_age_at_their_start(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_DYNAMIC, scratch);
    g_autoptr(CoverageMap) counts = probes_of_the_toy();
    g_assert_false(director_interval_is_over(director, 99));
    g_assert_true(director_interval_is_over(director, 100));

    g_assert_true(director_end_interval(director, 3600, counts, NULL, NULL));
    g_assert_false(director_interval_is_over(director, 3849));
    g_assert_true(director_interval_is_over(director, 3850));
}

static void an_interval_is_recorded_or_fails(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_DYNAMIC, scratch);
    g_autoptr(CoverageMap) counts = probes_of_the_toy();

    end_interval(director, counts, 7);
    counts->inputs += 30;
    g_assert_true(director_end_interval(director, 250, counts, scratch->path, NULL));

    g_autofree char *path = g_build_filename(scratch->path, "schedule.csv", NULL);
    g_autoptr(GString) rows = file_read(path, NULL);
    g_assert_true(g_str_has_prefix(rows->str, "end_s,"));
    g_assert_nonnull(strstr(rows->str, "\n250,exploitation,30,"));
    g_assert_true(g_str_has_suffix(rows->str, "toy.c,10,main,3,active,0\n"));

    /* A file is no folder to write into. */
    counts->inputs += 30;
    g_assert_false(director_end_interval(director, 500, counts, path, NULL));
}

static void the_fuzzer_is_told_which_schedule_to_follow(void)
{
    static const struct {
        const char *mode;
        Direction direction;
        bool has_plugin, is_shared, is_control;
    } cases[] = {{"exploitation", DIRECT_DYNAMIC, true, true, false},
                 {"exploitation", DIRECT_STATIC, true, false, false},
                 {"control", DIRECT_CONTROL, true, false, true},
                 {"undirected", DIRECT_OFF, false, false, false}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scratch) scratch = scratch_new(NULL);
        g_autoptr(Director) director = start_director(cases[i].direction, scratch);
        g_autoptr(CoverageMap) counts = probes_of_the_toy();
        g_auto(GStrv) environment = director_environment(
            director, g_environ_setenv(NULL, "AFL_CUSTOM_MUTATOR_LIBRARY", "own.so", true));

        const char *libraries = g_environ_getenv(environment, "AFL_CUSTOM_MUTATOR_LIBRARY");
        g_assert_cmpint(g_str_has_suffix(libraries, "/plugin.so;own.so"), ==, cases[i].has_plugin);
        g_assert_cmpint(g_environ_getenv(environment, ENV_SHARED) != NULL, ==, cases[i].is_shared);
        g_assert_cmpint(g_environ_getenv(environment, ENV_CONTROL) != NULL, ==,
                        cases[i].is_control);
        assert_status(director, counts, cases[i].mode, "active");
    }
}

static void write_turns(const char *path, Turns turns)
{
    int file = open(path, O_WRONLY);
    ssize_t size = pwrite(file, &turns, sizeof turns, offsetof(RankTable, turns));
    g_assert_cmpint(size, ==, sizeof turns);
    close(file);
}

static void the_status_has_the_hits_of_the_interval_and_the_turns(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_STATIC, scratch);
    g_autoptr(CoverageMap) counts = probes_of_the_toy();
    g_autofree char *path = g_build_filename(scratch->path, MAP_NAME ".default", NULL);
    assert_ranks(director, scratch, steered);
    write_turns(path, (Turns){.steered = 9, .far = 2});
    end_interval(director, counts, 7);

    g_auto(SteeringStatus) status;
    steering_status_init(&status);
    director_add_status(director, counts, &status);
    const PlaceFigures *place = status.places->pdata[0];
    g_assert_true(place->hits == 7 && place->interval_hits == 0);
    g_assert_true(status.steered_turns == 9 && status.far_turns == 2);
}

static void the_queue_is_looked_at_once_a_second(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_STATIC, scratch);
    g_autofree char *entry = g_build_filename(project->path, "out/default/queue/id:000005", NULL);
    assert_ranks(director, scratch, steered);

    bool is_busy = false;
    write_below("out/default/queue/id:000005", "abc");
    g_assert_true(director_steer(director, fuzzers, 0.9, &is_busy, NULL));
    g_assert_false(is_busy);
    g_assert_true(director_steer(director, fuzzers, 1, &is_busy, NULL));
    g_assert_true(is_busy);
    unlink(entry);
}

static void ranks_that_cannot_be_written_are_an_error(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Director) director = start_director(DIRECT_STATIC, scratch);
    g_autofree char *path = g_build_filename(scratch->path, MAP_NAME ".default", NULL);
    g_assert_cmpint(g_mkdir_with_parents(path, 0700), ==, 0);

    bool is_busy = false;
    g_autoptr(GError) error = NULL;
    g_assert_false(director_steer(director, fuzzers, 0, &is_busy, &error));
    g_assert_nonnull(strstr(error->message, "cannot be written"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/director/static", a_static_schedule_ranks_by_distance_for_ever);
    g_test_add_func("/director/dynamic", a_dynamic_schedule_pauses_resumes_and_finishes);
    g_test_add_func("/director/intervals", intervals_grow_with_the_age_at_their_start);
    g_test_add_func("/director/record", an_interval_is_recorded_or_fails);
    g_test_add_func("/director/environment", the_fuzzer_is_told_which_schedule_to_follow);
    g_test_add_func("/director/status", the_status_has_the_hits_of_the_interval_and_the_turns);
    g_test_add_func("/director/looks", the_queue_is_looked_at_once_a_second);
    g_test_add_func("/director/unwritable", ranks_that_cannot_be_written_are_an_error);

    set_up_project();
    int status = g_test_run();
    g_ptr_array_unref(fuzzers);
    scratch_free(project);
    return status;
}
