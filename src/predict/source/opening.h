/* Reads how a source file begins: its own macros, and then its includes. Files that begin alike can
 * share a precompiled preamble. */
#pragma once

#include "predict/source/cursor.h"

typedef struct {
    GString *defines;    /* the #define lines that come before any include */
    GPtrArray *includes; /* #include lines that find the same headers from any folder */
} Opening;

/* A header without an include guard is kept only when it comes first, as a config.h does. */
Opening *opening_read(CXTranslationUnit parsed);
void opening_free(Opening *opening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opening, opening_free)
