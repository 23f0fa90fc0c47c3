/* Counts how much source each rule of the selection left out, and where. */
#pragma once

#include "predict/source/selection.h"

typedef struct {
    size_t files, lines;
    GHashTable *places; /* a tally of lines by folder or file */
} OmittedShare;

/* The share of OMISSION_NONE is what was kept. */
typedef struct {
    OmittedShare by_rule[N_OMISSIONS];
} Omitted;

Omitted *omitted_new(void);
void omitted_free(Omitted *omitted);

/* Counts a source file. `is_built` is false when a compilation database lacks it. */
void omitted_add(Omitted *omitted, const Selection *selection, const char *root, const char *file,
                 bool is_built);

/* The lines of all source files, kept or not. */
size_t omitted_all_lines(const Omitted *omitted);

/* What was left out, apart from what the user excluded. */
size_t omitted_files(const Omitted *omitted);
size_t omitted_lines(const Omitted *omitted);
