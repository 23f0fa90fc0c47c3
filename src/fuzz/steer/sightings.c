/* Each line of the file is one of these, and a line of the source goes by its spot and its number:
 *     key KEY
 *     line SPOT NUMBER IS_STAND_IN
 *     fact SPOT BITS
 *     obstacle TEXT
 *     input [SPOT NUMBER DISTANCE]... NAME
 *     turn INPUTS [SPOT NUMBER INPUTS]... */
#include "fuzz/steer/sightings.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/text.h"
#include "base/text_list.h"

#include <string.h>

/* Keeps a name that starts with a digit from being read as a number. */
#define NAME_MARK " /"

static void watched_line_free(WatchedLine *line)
{
    g_ptr_array_unref(line->inputs);
    g_free(line);
}

static void turn_clear(void *turn)
{
    g_array_unref(((SteeredTurn *)turn)->hits);
}

static void write_entry(Sightings *sightings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Nothing is written while the file itself is read. */
static void write_entry(Sightings *sightings, const char *format, ...)
{
    if (!sightings->unsaved)
        return;

    va_list args;
    va_start(args, format);
    g_autofree char *entry = g_strdup_vprintf(format, args);
    va_end(args);
    text_list_append(sightings->unsaved, entry);
}

static void *id_of(guint32 spot, guint32 line)
{
    return GSIZE_TO_POINTER((gsize)spot << 32 | line);
}

WatchedLine *sightings_line(Sightings *sightings, guint32 spot, guint32 number, bool is_stand_in)
{
    WatchedLine *line = g_hash_table_lookup(sightings->by_id, id_of(spot, number));
    if (line)
        return line;

    line = g_new(WatchedLine, 1);
    *line = (WatchedLine){.spot = spot,
                          .line = number,
                          .is_stand_in = is_stand_in,
                          .distance = NO_DISTANCE,
                          .inputs = g_ptr_array_new(),
                          .position = sightings->lines->len};
    g_ptr_array_add(sightings->lines, line);
    g_hash_table_insert(sightings->by_id, id_of(spot, number), line);
    write_entry(sightings, "line %u %u %d", spot, number, is_stand_in);
    return line;
}

void sightings_note_input(Sightings *sightings, const char *name, const GArray *seen)
{
    char *kept = NULL;
    if (!g_hash_table_lookup_extended(sightings->traced, name, (void **)&kept, NULL)) {
        kept = g_strdup(name);
        g_hash_table_add(sightings->traced, kept);
    }

    for (guint i = 0; i < seen->len; i++) {
        Sighting sighting = g_array_index(seen, Sighting, i);
        if (sighting.distance < sighting.line->distance) {
            sighting.line->distance = sighting.distance;
            g_ptr_array_set_size(sighting.line->inputs, 0);
        }
    }

    g_autoptr(GString) numbers = g_string_new(NULL);
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < seen->len; i++) {
        WatchedLine *line = g_array_index(seen, Sighting, i).line;
        if (g_array_index(seen, Sighting, i).distance > line->distance ||
            !g_hash_table_add(noted, line))
            continue;

        g_string_append_printf(numbers, " %u %u %u", line->spot, line->line, line->distance);
        if (g_hash_table_contains(sightings->usable, name))
            g_ptr_array_add(line->inputs, kept);
    }
    write_entry(sightings, "input%s" NAME_MARK "%s", numbers->str, name);
}

void sightings_note_fact(Sightings *sightings, guint32 spot, SpotFact fact)
{
    if (spot >= sightings->spots || (sightings->facts[spot] & fact) == fact)
        return;

    sightings->facts[spot] |= fact;
    write_entry(sightings, "fact %u %d", spot, fact);
}

void sightings_note_obstacle(Sightings *sightings, const char *cause)
{
    text_set(&sightings->obstacle, cause);
    write_entry(sightings, "obstacle %s", cause);
}

void sightings_note_turn(Sightings *sightings, SteeredTurn turn)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < turn.hits->len; i++) {
        TurnHits hits = g_array_index(turn.hits, TurnHits, i);
        const WatchedLine *line = sightings->lines->pdata[hits.position];
        g_string_append_printf(numbers, " %u %u %zu", line->spot, line->line, hits.inputs);
    }

    g_array_append_val(sightings->turns, turn);
    write_entry(sightings, "turn %zu%s", turn.inputs, numbers->str);
}

static guint32 take_number(const char **text)
{
    return g_ascii_strtoull(*text, (char **)text, 10);
}

/* The next line with its number, or false at the end. A line that is not known is NULL. */
static bool take_sighting(const Sightings *sightings, const char **text, Sighting *sighting)
{
    if (**text != ' ' || !g_ascii_isdigit((*text)[1]))
        return false;

    guint32 spot = take_number(text);
    sighting->line = g_hash_table_lookup(sightings->by_id, id_of(spot, take_number(text)));
    sighting->distance = take_number(text);
    return true;
}

static void read_input(Sightings *sightings, const char *text)
{
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(Sighting));
    for (Sighting sighting; take_sighting(sightings, &text, &sighting);)
        if (sighting.line)
            g_array_append_val(seen, sighting);

    if (g_str_has_prefix(text, NAME_MARK))
        sightings_note_input(sightings, text + strlen(NAME_MARK), seen);
}

static void read_turn(Sightings *sightings, const char *text)
{
    SteeredTurn turn = {.inputs = take_number(&text),
                        .hits = g_array_new(false, false, sizeof(TurnHits))};

    for (Sighting count; take_sighting(sightings, &text, &count);)
        if (count.line)
            g_array_append_val(turn.hits, ((TurnHits){count.line->position, count.distance}));
    g_array_append_val(sightings->turns, turn);
}

static void read_entry(Sightings *sightings, const char *entry)
{
    const char *text = entry + strcspn(entry, " ");

    if (g_str_has_prefix(entry, "input ")) {
        read_input(sightings, text);
    } else if (g_str_has_prefix(entry, "turn ")) {
        read_turn(sightings, text);
    } else if (g_str_has_prefix(entry, "obstacle ")) {
        sightings_note_obstacle(sightings, text + 1);
    } else {
        guint32 spot = take_number(&text);
        guint32 number = take_number(&text);
        if (g_str_has_prefix(entry, "fact "))
            sightings_note_fact(sightings, spot, number);
        else if (g_str_has_prefix(entry, "line ") && spot < sightings->spots)
            sightings_line(sightings, spot, number, take_number(&text));
    }
}

bool sightings_begin(const char *path, const char *key, GError **error)
{
    g_autoptr(Follower) lines = follower_new(path, 0);
    g_autoptr(GString) first = g_string_new(NULL);
    g_string_printf(first, "key %s", key);

    if (g_strcmp0(follower_line(lines), first->str) == 0)
        return true;
    return file_write(path, g_string_append_c(first, '\n'), error);
}

Sightings *sightings_load(const char *path, const Focus *focus, GHashTable *usable)
{
    Sightings *sightings = g_new(Sightings, 1);
    *sightings =
        (Sightings){.lines = g_ptr_array_new_with_free_func((GDestroyNotify)watched_line_free),
                    .turns = g_array_new(false, false, sizeof(SteeredTurn)),
                    .facts = g_new0(guint8, focus->spots->len + 1),
                    .spots = focus->spots->len,
                    .traced = string_map_new(NULL),
                    .usable = usable ? usable : string_map_new(NULL),
                    .by_id = g_hash_table_new(NULL, NULL),
                    .path = g_strdup(path)};
    g_array_set_clear_func(sightings->turns, turn_clear);

    g_autoptr(GPtrArray) entries = text_list_read(path);
    for (guint i = 0; i < entries->len; i++)
        read_entry(sightings, entries->pdata[i]);

    sightings->unsaved = g_string_new(NULL);
    return sightings;
}

bool sightings_save(Sightings *sightings, GError **error)
{
    bool is_saved = text_list_save(sightings->path, sightings->unsaved, error);
    g_string_truncate(sightings->unsaved, 0);
    return is_saved;
}

void sightings_free(Sightings *sightings)
{
    if (!sightings)
        return;

    g_ptr_array_unref(sightings->lines);
    g_array_unref(sightings->turns);
    g_hash_table_unref(sightings->traced);
    g_hash_table_unref(sightings->usable);
    g_hash_table_unref(sightings->by_id);
    g_string_free(sightings->unsaved, true);
    g_free(sightings->facts);
    g_free(sightings->obstacle);
    g_free(sightings->path);
    g_free(sightings);
}
