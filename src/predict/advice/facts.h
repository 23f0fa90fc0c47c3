/* What a feature table says of each function, in its own units. Preparing a dataset for a model
 * overwrites its cells, so those that advice quotes are copied here first. */
#pragma once

#include "predict/learn/dataset.h"
#include "program/function_index.h"

typedef struct {
    const Dataset *dataset;
    GHashTable *columns; /* name -> GArray of float */
} Facts;

/* Copies the columns that `names` lists, and borrows `dataset`. */
Facts *facts_new(const Dataset *dataset, const GPtrArray *names);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

/* NaN when the cell is empty or the column was not kept. */
double facts_value(const Facts *facts, const char *column, size_t row);
const RowName *facts_name(const Facts *facts, size_t row);
/* A RowName's line as a whole number; 0 when it is unknown. */
unsigned facts_line_number(double line);
/* Lines of code, and at least 1. */
double facts_lines(const Facts *facts, size_t row);

/* Does the table have the column leads_to, which holds the call graph? */
bool facts_have_links(const Facts *facts);
/* For each row, a GArray of the guint32 rows that it leads to. */
GPtrArray *facts_links(const Facts *facts);
/* The distinct files; the list borrows them. */
GPtrArray *facts_files(const Facts *facts);
/* An index in which a function's number is its row. */
FunctionIndex *facts_index(const Facts *facts);
