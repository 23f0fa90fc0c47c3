/* Finds where the functions of one file lie, from its text alone, by counting braces. It is for
 * text that has no headers or flags to parse it with, such as an old revision in git. There
 * libclang loses every function that is declared like `int ZEXPORT deflate(...)`. It expands no
 * macros and gives no enclosing scopes, so prefer a table's lines where they fit. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    guint32 first_line, last_line;
    bool is_static;
} OutlineEntry;

/* An array of OutlineEntry, in order. */
GArray *outline_functions(const char *text);
