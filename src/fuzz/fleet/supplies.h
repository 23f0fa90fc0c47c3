/* Lists the inputs that a target has not been offered on its present build: the files that are
 * offered to all, and what the other targets have. */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fleet/shifts.h"
#include "fuzz/fleet/state.h"
#include "stopping/timeline/settings.h"

/* A text list of the keys of the offers that this build has had. */
#define TRIED_FILE INSTANCES_FOLDER "/offers.tried"

/* Offers from one place, borrowed, of which the first `taken` have been tried. */
typedef struct {
    GPtrArray *offers;
    guint taken;
    size_t edges; /* that its latest sample has brought */
} Supply;

void supply_clear(void *supply);

typedef struct {
    const Checker *checker;
    GHashTable *tried;
    GPtrArray *owned;     /* the offers that are not the fleet's */
    GPtrArray *failures;  /* the inputs on which other builds of the harness fail */
    Supply twins;         /* the corpora of those builds */
    Supply common;        /* the offers to all */
    GPtrArray *seeds;     /* the same, and in its first call its own seeds */
    FormatSample formats; /* of those seeds that have been read */
    GArray *others;       /* a Supply for each other target */
} Supplies;

/* Without `with_finds`, there are only the offers to all. */
Supplies *supplies_new(const Checker *checker, const FleetState *state, bool with_finds);
void supplies_free(Supplies *supplies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Supplies, supplies_free)

bool supplies_are_left(const Supplies *supplies);
/* Of the offers to all, as the file has it now. */
size_t supplies_count_untried(const Supplies *supplies);
