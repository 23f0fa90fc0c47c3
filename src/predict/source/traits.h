/* Counts what Green Fuzzing's features leave out: a function's parameters, loops, nesting and use
 * of variables, and with source/operations.h what it does to memory. */
#pragma once

#include "predict/source/symbols.h"
#include "predict/source/tree.h"
#include "program/function.h"

void traits_count(const Tree *tree, Symbols *symbols, guint32 counts[N_COUNTS]);
