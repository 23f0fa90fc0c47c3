/* The counts beyond the paper's. */
#pragma once

#include "program/function.h"
#include "source/tree.h"

void traits_count(const Tree *tree, guint32 counts[N_COUNTS]);
