/* The code that lies on the way to a line, and how far from it. A stock binary has no control-flow
 * graph, so the order of lines stands for one: the lines above it in its function, then the calls
 * of that function with the lines above those, and last the other functions of its file. */
#pragma once

#include "fuzz/steer/placing.h"

/* Anything nearer is in the line's own function. */
#define DISTANCE_OF_A_CALL 128

typedef struct {
    guint64 address;
    guint32 distance; /* above 0 */
} Step;

typedef struct Approaches Approaches;

/* Borrows both. */
Approaches *approaches_new(DebugInfo *info, const LineTable *table);
void approaches_free(Approaches *approaches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Approaches, approaches_free)

/* An array of Step. An address may be in it more than once. */
GArray *approach_to(const Approaches *approaches, const PlacedLine *line);
