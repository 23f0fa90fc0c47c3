/* What is known of one focus on one build of a target: its lines, which inputs come nearest to
 * each, and the steered turns so far. Workers share it through a file to which they only append. */
#pragma once

#include "program/focus.h"

#define NO_DISTANCE G_MAXUINT32

typedef struct {
    guint32 spot, line;
    bool is_stand_in;
    guint32 distance;  /* of the nearest that any input has come; 0 once it has run */
    GPtrArray *inputs; /* the names of those that come this near and can be fuzzed, borrowed */
    size_t position;   /* among all lines */
} WatchedLine;

/* One input comes this near to a line. */
typedef struct {
    WatchedLine *line;
    guint32 distance;
} Sighting;

/* So many of a turn's inputs run a line. */
typedef struct {
    size_t position, inputs;
} TurnHits;

typedef struct {
    size_t inputs;
    GArray *hits; /* TurnHits */
} SteeredTurn;

/* What is known of a spot apart from its lines. These are bits. */
typedef enum {
    SPOT_BUILT_IN = 1,      /* the target may have been built from its file */
    SPOT_WITHOUT_LINES = 2, /* the target has its function, but no lines for that */
    SPOT_ENTERED = 4,       /* and has run that function */
    SPOT_STALE = 8,         /* the target was built from its file as it was before the change */
    SPOT_OTHER_VERSION = 16 /* or as it is in the work tree, whose lines are others */
} SpotFact;

typedef struct {
    GPtrArray *lines;
    GArray *turns; /* SteeredTurn */
    guint8 *facts; /* SpotFact bits, for each spot */
    size_t spots;
    char *obstacle;     /* why no lines can be followed, or NULL */
    GHashTable *traced; /* the set of the names of the inputs that have run */

    GHashTable *usable; /* the name of each that can be fuzzed -> its path */
    GHashTable *by_id;  /* the lines */
    char *path;
    GString *unsaved;
} Sightings;

/* Empties the file, unless it is of this `key`. */
bool sightings_begin(const char *path, const char *key, GError **error);
/* Takes over `usable`, which may be NULL. */
Sightings *sightings_load(const char *path, const Focus *focus, GHashTable *usable);
bool sightings_save(Sightings *sightings, GError **error);
void sightings_free(Sightings *sightings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sightings, sightings_free)

/* Finds the line, or adds it. */
WatchedLine *sightings_line(Sightings *sightings, guint32 spot, guint32 line, bool is_stand_in);
void sightings_note_input(Sightings *sightings, const char *name, const GArray *seen);
void sightings_note_fact(Sightings *sightings, guint32 spot, SpotFact fact);
void sightings_note_obstacle(Sightings *sightings, const char *cause);
/* Takes over its hits. */
void sightings_note_turn(Sightings *sightings, SteeredTurn turn);
