/* Lays a ranking out as titled lists, which the terminal and the page both show. */
#pragma once

#include "predict/advice/ranking.h"
#include "report/grid.h"

typedef struct {
    char *title;
    Grid *grid; /* NULL when the title says all */
} Section;

/* How long a list may be. */
typedef struct {
    size_t functions;               /* in the one list that there is without coverage */
    size_t functions_with_coverage; /* in the list of the reached, and that of the unreached */
    size_t harnesses;
} SectionLimits;

/* An array of Section, which owns them. */
GArray *sections_new(const Ranking *ranking, bool per_line, SectionLimits limits);
