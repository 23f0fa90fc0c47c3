/* How the lines of a focus take turns, and how that is kept in the file that workers share. */
#include "fuzz/steer/aim.h"
#include "base/files.h"
#include "base/scratch.h"

#define INPUTS 100

typedef struct {
    Scratch *scratch;
    char *path;
    Focus *focus;
    GRand *random;
} Fixture;

static Sightings *load(const Fixture *fixture)
{
    GHashTable *usable = string_map_new(NULL);
    for (int i = 0; i < INPUTS; i++)
        g_hash_table_add(usable, g_strdup_printf("%d", i));
    return sightings_load(fixture->path, fixture->focus, usable);
}

static void set_up(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    fixture->scratch = scratch_new(NULL);
    fixture->path = g_build_filename(fixture->scratch->path, "sightings", NULL);
    fixture->focus = focus_new(NULL);
    fixture->random = g_rand_new_with_seed(1);

    for (int i = 0; i < 2; i++)
        focus_add(fixture->focus,
                  (Spot){.kind = SPOT_NAMED, .file = "a.c", .function = "", .score = 1});
    g_assert_true(sightings_begin(fixture->path, "key", NULL));
}

static void tear_down(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    g_rand_free(fixture->random);
    focus_free(fixture->focus);
    g_free(fixture->path);
    scratch_free(fixture->scratch);
}

/* The inputs from `first` to `last` come this near to the line of a spot. */
static void see(const Fixture *fixture, guint32 spot, int first, int last, guint32 distance)
{
    g_autoptr(Sightings) sightings = load(fixture);
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(Sighting));
    g_array_append_val(seen, ((Sighting){sightings_line(sightings, spot, 7, false), distance}));

    for (int i = first; i <= last; i++) {
        g_autofree char *name = g_strdup_printf("%d", i);
        sightings_note_input(sightings, name, seen);
    }
    g_assert_true(sightings_save(sightings, NULL));
}

/* For each of the next turns: "a" if it has only inputs below 50, "b" if only others, "=" if both,
 * and "-" if none. */
static char *turns(const Fixture *fixture, size_t count)
{
    char *letters = g_new0(char, count + 1);

    for (size_t turn = 0; turn < count; turn++) {
        g_autoptr(Sightings) sightings = load(fixture);
        g_autoptr(GPtrArray) names =
            aim_next_turn(sightings, fixture->focus, fixture->scratch->path, fixture->random);
        size_t kinds = 0;

        for (guint i = 0; i < names->len; i++)
            kinds |= g_ascii_strtoull(names->pdata[i], NULL, 10) < INPUTS / 2 ? 1 : 2;
        letters[turn] = "-ab="[kinds];
        g_assert_true(sightings_save(sightings, NULL));
    }
    return letters;
}

static void only_the_nearest_inputs_count(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    see(fixture, 0, 0, 49, 20);
    see(fixture, 0, 50, 52, 3);
    see(fixture, 0, 10, 12, 9);

    g_autoptr(Sightings) sightings = load(fixture);
    const WatchedLine *line = sightings->lines->pdata[0];
    g_assert_cmpuint(line->distance, ==, 3);
    g_assert_cmpuint(line->inputs->len, ==, 3);
}

static void an_unreached_line_pauses_ever_longer(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    see(fixture, 0, 0, 9, 5);
    g_autofree char *alone = turns(fixture, 10);
    g_assert_cmpstr(alone, ==, "a-a--a---a");
}

static void it_does_not_end_the_turns_of_a_reached_one(Fixture *fixture,
                                                       const void *unused G_GNUC_UNUSED)
{
    see(fixture, 0, 0, 0, 5);
    see(fixture, 1, 50, 99, 0);
    g_autofree char *both = turns(fixture, 10);
    g_assert_cmpstr(both, ==, "=babbabbba");
}

static void another_key_begins_afresh(Fixture *fixture, const void *unused G_GNUC_UNUSED)
{
    see(fixture, 0, 0, 0, 0);
    g_assert_true(sightings_begin(fixture->path, "key", NULL));
    g_autoptr(Sightings) kept = load(fixture);
    g_assert_true(aim_is_possible(kept));

    g_assert_true(sightings_begin(fixture->path, "other", NULL));
    g_autoptr(Sightings) fresh = load(fixture);
    g_assert_false(aim_is_possible(fresh));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/aim/nearest", Fixture, NULL, set_up, only_the_nearest_inputs_count, tear_down);
    g_test_add("/aim/pauses", Fixture, NULL, set_up, an_unreached_line_pauses_ever_longer,
               tear_down);
    g_test_add("/aim/restart", Fixture, NULL, set_up, it_does_not_end_the_turns_of_a_reached_one,
               tear_down);
    g_test_add("/aim/key", Fixture, NULL, set_up, another_key_begins_afresh, tear_down);
    return g_test_run();
}
