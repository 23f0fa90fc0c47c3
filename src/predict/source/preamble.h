/* Precompiles the headers that units with the same flags share, so that they are parsed once. A
 * worker learns them from the first units that it parses. Results are the same as without a
 * preamble, because a unit whose meaning it may have changed is parsed again without it. */
#pragma once

#include "predict/source/cursor.h"

typedef struct Preamble Preamble;

/* Its files go into `scratch`. `units` is about how many will be parsed with these `flags`. */
Preamble *preamble_new(const char *root, const char *scratch, const char *const *flags,
                       size_t units);
void preamble_free(Preamble *preamble);

/* A parse without errors, or NULL when the preamble is of no use for this file. */
CXTranslationUnit preamble_parse(Preamble *preamble, CXIndex index, const char *path);
/* What such a parse depends on, beyond the files that it read itself. */
const GPtrArray *preamble_inputs(const Preamble *preamble);
/* Samples how a unit begins. Call it for each parse without errors, with the preamble or not. */
void preamble_learn(Preamble *preamble, CXTranslationUnit parsed);
