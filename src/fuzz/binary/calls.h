/* Finds the direct calls and the returns in x86-64 code, without taking it apart into instructions.
 */
#pragma once

#include "fuzz/binary/symbols.h"

typedef struct {
    guint64 callee, address;
} CallSite;

/* The CallSite of each call of one of these functions, or jump to it; by callee. */
GArray *calls_find(DebugInfo *info, const GArray *symbols);

/* False when the code between these addresses surely has no return instruction. */
bool calls_may_return(DebugInfo *info, guint64 start, guint64 end);
