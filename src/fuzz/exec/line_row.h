/* An address at which some of a source line's code begins. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 address;
    guint64 call_end; /* where the line's code is an inlined call, the end of that; else 0 */
    guint32 file, line;
} LineRow;
