#include "fuzz/steer/aim.h"

#include "base/files.h"
#include "fuzz/steer/schedule.h"

#include <math.h>

/* Few and small inputs let more mutations hit the bytes that matter. */
#define DRAWS_A_TURN 16
#define RIVALS_A_DRAW 3

static const WatchedLine *line_at(const Sightings *sightings, size_t position)
{
    return sightings->lines->pdata[position];
}

bool aim_is_possible(const Sightings *sightings)
{
    for (guint i = 0; i < sightings->lines->len; i++)
        if (line_at(sightings, i)->inputs->len)
            return true;
    return false;
}

/* Scores count from the highest among the lines that run, since only high ones start again. A line
 * without inputs takes no part. */
static ScheduledPlace *start_schedule(const Sightings *sightings, const Focus *focus)
{
    ScheduledPlace *places = g_new0(ScheduledPlace, sightings->lines->len + 1);
    double highest = 0;

    for (guint i = 0; i < sightings->lines->len; i++) {
        const WatchedLine *line = line_at(sightings, i);
        places[i].score = line->inputs->len ? focus_spot(focus, line->spot)->score : 0;
        places[i].state = places[i].score > 0 ? PLACE_ACTIVE : PLACE_FINISHED;
        places[i].next_skips = 1;
        if (line->distance == 0)
            highest = fmax(highest, places[i].score);
    }

    for (guint i = 0; i < sightings->lines->len && highest > 0; i++)
        places[i].score = fmin(places[i].score / highest, 1);
    return places;
}

/* In the paper, finished places start again only once all are finished. One line that no input can
 * reach would then end all steering. */
static void replay_turn(ScheduledPlace *places, size_t count, const SteeredTurn *turn)
{
    for (size_t i = 0; i < count; i++)
        places[i].interval_hits = 0;
    for (guint i = 0; i < turn->hits->len; i++) {
        TurnHits hits = g_array_index(turn->hits, TurnHits, i);
        places[hits.position].interval_hits = hits.inputs;
    }

    schedule_update(places, count, MAX(turn->inputs, 1));
    if (!schedule_any_active(places, count))
        schedule_restart_finished(places, count);
}

/* One of the active lines, with a chance by its score; or NULL. */
static const WatchedLine *draw_line(const Sightings *sightings, const ScheduledPlace *places,
                                    GRand *random)
{
    const WatchedLine *drawn = NULL;
    double sum = 0;

    for (guint i = 0; i < sightings->lines->len; i++) {
        if (places[i].state != PLACE_ACTIVE)
            continue;

        sum += places[i].score;
        if (g_rand_double(random) * sum < places[i].score)
            drawn = line_at(sightings, i);
    }
    return drawn;
}

static char *draw_input(const Sightings *sightings, const WatchedLine *line, const char *folder,
                        GRand *random)
{
    char *smallest = NULL;
    gint64 least_bytes = G_MAXINT64;

    for (size_t i = 0; i < RIVALS_A_DRAW; i++) {
        char *name = line->inputs->pdata[g_rand_int_range(random, 0, (gint32)line->inputs->len)];
        g_autofree char *path =
            g_build_filename(folder, g_hash_table_lookup(sightings->usable, name), NULL);
        gint64 bytes = file_size(path);

        if (bytes < least_bytes) {
            smallest = name;
            least_bytes = bytes;
        }
    }
    return smallest;
}

static SteeredTurn count_hits(const Sightings *sightings, GHashTable *chosen)
{
    SteeredTurn turn = {.inputs = g_hash_table_size(chosen),
                        .hits = g_array_new(false, false, sizeof(TurnHits))};

    for (guint i = 0; i < sightings->lines->len; i++) {
        const WatchedLine *line = line_at(sightings, i);
        TurnHits hits = {.position = i};

        for (guint j = 0; line->distance == 0 && j < line->inputs->len; j++)
            hits.inputs += g_hash_table_contains(chosen, line->inputs->pdata[j]);
        if (hits.inputs)
            g_array_append_val(turn.hits, hits);
    }
    return turn;
}

GPtrArray *aim_next_turn(Sightings *sightings, const Focus *focus, const char *folder,
                         GRand *random)
{
    g_autofree ScheduledPlace *places = start_schedule(sightings, focus);
    for (guint i = 0; i < sightings->turns->len; i++)
        replay_turn(places, sightings->lines->len,
                    &g_array_index(sightings->turns, SteeredTurn, i));

    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    const WatchedLine *line;
    for (size_t i = 0; i < DRAWS_A_TURN && (line = draw_line(sightings, places, random)); i++) {
        char *name = draw_input(sightings, line, folder, random);
        if (g_hash_table_add(chosen, name))
            g_ptr_array_add(names, name);
    }

    sightings_note_turn(sightings, count_hits(sightings, chosen));
    return names;
}
