/* Finds where the functions of one file lie, from its text alone. An old revision in git has no
 * headers or flags to parse it with, so this counts braces instead. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    guint32 first_line, last_line;
    bool is_static;
} OutlineEntry;

/* An array of OutlineEntry, in order. */
GArray *outline_functions(const char *text);
