/* How a source file begins: its own macros, and then its includes. */
#pragma once

#include "source/tree.h"

typedef struct {
    GString *defines;    /* the lines of those that come before any include */
    GPtrArray *includes; /* lines that name the same headers from anywhere */
} Opening;

/* Of headers without a guard it keeps only a first one, such as config.h. */
Opening *opening_read(CXTranslationUnit parsed);
void opening_free(Opening *opening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opening, opening_free)
