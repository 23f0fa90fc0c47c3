/* The headers that units with the same flags share, parsed once. A worker learns them from the
 * first units that it parses. Results are as without it: a unit that could tell is parsed again. */
#pragma once

#include "source/tree.h"

typedef struct Preamble Preamble;

/* Its files go into `scratch`. `units` is about how many will be parsed with these `flags`. */
Preamble *preamble_new(const char *root, const char *scratch, const char *const *flags,
                       size_t units);
void preamble_free(Preamble *preamble);

/* A parse without errors, or NULL when the preamble is of no use for this file. */
CXTranslationUnit preamble_parse(Preamble *preamble, CXIndex index, const char *path);
/* What such a parse depends on, beyond the files that it read itself. */
const GPtrArray *preamble_inputs(const Preamble *preamble);
/* Takes note of any parse without errors. */
void preamble_learn(Preamble *preamble, CXTranslationUnit parsed);
