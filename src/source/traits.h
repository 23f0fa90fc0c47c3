/* Counts beyond the paper's: the constructs in which fuzzers tend to find bugs. */
#pragma once

#include "program/function.h"
#include "source/symbols.h"

void traits_count(const Tree *tree, Symbols *symbols, guint32 counts[N_COUNTS]);
