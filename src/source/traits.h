/* The counts beyond the paper's. */
#pragma once

#include "program/function.h"
#include "source/symbols.h"
#include "source/tree.h"

void traits_count(const Tree *tree, Symbols *symbols, guint32 counts[N_COUNTS]);
