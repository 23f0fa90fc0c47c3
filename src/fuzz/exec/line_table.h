/* The addresses at which the code of each source line begins, in one program or library. */
#pragma once

#include "fuzz/exec/line_row.h"
#include "fuzz/exec/sites.h"

typedef struct {
    GPtrArray *files; /* all that its units name, with or without code */
    GArray *rows;     /* by address; a line has many, and a runtime's code has none */
} LineTable;

/* Tells which of the files matter. It returns a flag for each. */
typedef bool *(*FileChooser)(const GPtrArray *files, void *data);

/* A line whose only code is an inlined call has a row only if its file matters, since finding those
 * takes long. `sites` are those of its functions. */
LineTable *line_table_read(DebugInfo *info, const Sites *sites, FileChooser choose, void *data);
void line_table_free(LineTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineTable, line_table_free)

static inline const LineRow *line_table_row(const LineTable *table, size_t index)
{
    return &g_array_index(table->rows, LineRow, index);
}
