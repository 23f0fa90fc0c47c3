/* Turns an address into the functions, inlined ones included, and the lines that it lies in. */
#pragma once

#include "base/error.h"

typedef struct Symbolizer Symbolizer;

typedef struct {
    char *function;      /* NULL when unknown */
    char *place;         /* "file:line", or NULL */
    unsigned first_line; /* of the function, or 0 */
} SourceFrame;

Symbolizer *symbolizer_new(void);
void symbolizer_free(Symbolizer *symbolizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbolizer, symbolizer_free)

/* A borrowed array of at least one SourceFrame, innermost first.
 * Without `with_lines` only the symbol table is read. */
const GArray *symbolizer_frames(Symbolizer *symbolizer, const char *module, guint64 address,
                                bool with_lines);
