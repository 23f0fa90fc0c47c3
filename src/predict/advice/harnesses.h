/* Works out what it would take to fuzz the code that is not reached: a better seed, or a new
 * harness. `links` is the call graph, as facts_links gives it. */
#pragma once

#include "predict/advice/facts.h"
#include "program/reach.h"

/* For each row: does reached code lead to it, so that a better seed may be enough? */
bool *harnesses_may_reach(const GPtrArray *links, const Reach *reach);

/* A function to write a harness for. */
typedef struct {
    guint32 row;
    size_t functions; /* risky and unreached ones that no earlier suggestion reaches */
    double share;     /* their part of all the unreached risk */
} Suggestion;

/* The unreached functions whose harnesses would reach most of `risks`, which has a number for each
 * row. An array of Suggestion, the best first. */
GArray *harnesses_suggest(const Facts *facts, const GPtrArray *links, const Reach *reach,
                          const double *risks, size_t most);
