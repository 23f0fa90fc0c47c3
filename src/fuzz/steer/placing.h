/* Finds the lines with code that a focus stands for, in one program or library. */
#pragma once

#include "fuzz/exec/line_table.h"
#include "fuzz/steer/sightings.h"
#include "program/coverage_map.h"

typedef struct {
    guint32 spot, line;
    bool is_stand_in; /* the spot has no code of its own */
    GArray *rows;     /* guint32: its positions in the table */
} PlacedLine;

typedef struct {
    LineTable *table;
    GArray *lines; /* PlacedLine, the spots with the highest scores first */
    guint8 *facts; /* SpotFact bits, for each spot */
} Placing;

/* `sites` and `functions` are the binary's. */
Placing placing_make(DebugInfo *info, const Sites *sites, const Focus *focus,
                     const CoverageMap *functions);
void placing_clear(Placing *placing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placing, placing_clear)
