/* FuzzTastic's block metadata: which function each position of a coverage array belongs to. */
#pragma once

#include "base/input.h"
#include "program/coverage_map.h"

#define MAX_BLOCKS 50000000

typedef struct {
    const char *file, *name;
    unsigned line;
} CoveredFunction;

typedef struct {
    char *path;
    GArray *function_of; /* guint32 by block id: 1 + a position in `functions`, or 0 for none */
    GArray *functions;   /* CoveredFunction */
    GStringChunk *strings;
    bool can_grow; /* blocks were added during the trial, so early reports may lack the last ones */
} Blocks;

bool blocks_recognise(const Input *input);
Blocks *blocks_load(const char *path, GError **error);
void blocks_free(Blocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blocks, blocks_free)

/* The metadata of a program that has one block for each of these functions. */
GString *blocks_text(const CoverageMap *functions, const char *program);
