/* The include graph of a precompiled preamble: which header includes which, and whose order
 * matters. A unit may use the preamble only if it would have been read the same without it. */
#pragma once

#include "predict/source/cursor.h"

typedef struct HeaderGraph HeaderGraph;

HeaderGraph *header_graph_new(CXTranslationUnit preamble, const char *root);
void header_graph_free(HeaderGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeaderGraph, header_graph_free)

/* Does the preamble's include at this position lead to code that would be measured? */
bool header_graph_has_code(const HeaderGraph *graph, size_t position);

/* `parsed` is a unit that was parsed with the preamble, and starts with the same macros. False when
 * the preamble may have changed its meaning, because the unit
 * - uses a macro of a header that it has not included,
 * - defines a macro that a later header mentions, or
 * - includes in another order two headers of which one tests a macro of the other.
 * The system's headers are taken to work in any order among themselves. */
bool header_graph_fits(const HeaderGraph *graph, CXTranslationUnit parsed);
