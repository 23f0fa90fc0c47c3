/* A small table of text, shown in a terminal or on a page. */
#pragma once

#include "base/text.h"

typedef struct {
    char *alignments; /* l or r for each column */
    GPtrArray *cells; /* row by row, the header first */
} Grid;

/* `header` has its names joined by |, each starting with < or > for its alignment. */
Grid *grid_new(const char *header);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Each adds the next cell, row by row. */
void grid_add(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* NaN shows as `unknown`. */
void grid_add_number(Grid *grid, double number, int decimals, const char *unknown);
void grid_add_percent(Grid *grid, double share);

/* Aligned columns; one that has no text below its header is left out. */
char *grid_text(const Grid *grid);
bool grid_column_is_used(const Grid *grid, size_t column);

bool grid_has_rows(const Grid *grid);
