/* Measures how much code is lost to #if, since a parse reports success however much it skips. */
#pragma once

#include "base/error.h"

typedef struct Skipped Skipped;

Skipped *skipped_new(void);
void skipped_free(Skipped *skipped);

/* Notes the line ranges (first, last, first, ...) that one translation unit skipped in a file.
 * A line is lost only when every unit that reads the file skips it. */
void skipped_add(Skipped *skipped, const char *file, const guint32 *bounds, size_t count);

typedef struct {
    size_t lines, lost_lines; /* blank lines and directives do not count */
    GPtrArray *conditions;    /* "#ifdef X (N lines)", costliest first */
} SkippedLines;

/* `functions` is sorted. They were evidently parsed, so their lines count as read even where a
 * skipped range holds their names. */
SkippedLines skipped_measure(const Skipped *skipped, const char *root, const GPtrArray *functions);
