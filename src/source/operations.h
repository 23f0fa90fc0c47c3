/* What a function does to memory, and the arithmetic that most often goes wrong on bad input. */
#pragma once

#include "program/function.h"
#include "source/symbols.h"
#include "source/tree.h"

void operations_count(const Tree *tree, const Node *node, bool in_loop, Symbols *symbols,
                      guint32 counts[N_COUNTS]);
