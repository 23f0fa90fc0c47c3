/* An inlined copy of a function has no code for entering or leaving it. If only such copies run,
 * the function's first and last lines would seem never to, since their code is in the copy that
 * nothing calls. */
#pragma once

#include "fuzz/exec/line_row.h"
#include "fuzz/exec/sites.h"

/* Gives those two lines a row at the start of each inlined copy. The rows must be sorted, and have
 * the calls of the files that matter. They are left unsorted. */
void inlined_ends_add(GArray *rows, DebugInfo *info, const Sites *sites, const bool *matters);
