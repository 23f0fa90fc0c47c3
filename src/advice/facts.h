/* A feature table's cells as they were read. Preparing it for a model replaces them. */
#pragma once

#include "learn/dataset.h"
#include "program/function_index.h"

typedef struct {
    const Dataset *dataset;
    GHashTable *columns; /* name -> GArray of float */
} Facts;

/* Keeps the columns that `names` lists. */
Facts *facts_new(const Dataset *dataset, const GPtrArray *names);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

/* NaN when the cell is empty or the column was not kept. */
double facts_value(const Facts *facts, const char *column, size_t row);
const RowName *facts_name(const Facts *facts, size_t row);
/* Lines of code, and at least 1. */
double facts_lines(const Facts *facts, size_t row);

bool facts_have_links(const Facts *facts);
/* For each row, a GArray of the guint32 rows that it leads to. */
GPtrArray *facts_links(const Facts *facts);
/* The distinct files; the list borrows them. */
GPtrArray *facts_files(const Facts *facts);
FunctionIndex *facts_index(const Facts *facts);
