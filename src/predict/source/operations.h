/* Counts what a function does to memory, and the arithmetic that most often goes wrong on bad
 * input. These counts are not among Green Fuzzing's features. */
#pragma once

#include "predict/source/symbols.h"
#include "predict/source/tree.h"
#include "program/function.h"

/* Adds what this one node does to `counts`. */
void operations_count(const Tree *tree, const Node *node, bool in_loop, Symbols *symbols,
                      guint32 counts[N_COUNTS]);
