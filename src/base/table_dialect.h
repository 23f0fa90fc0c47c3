/* How spreadsheets write CSV, and guessing from a table's first lines how this one was written.
 * Only the table reader and writer need it. */
#pragma once

#include "base/input.h"

#define TABLE_MAX_COLUMNS 16384

/* The separator under which some early line holds the column `key`, or 0. */
char dialect_find_header(const Input *input, const char *key, size_t *lines_above);
/* '.' or ',' when the first rows agree on it; else 0. */
char dialect_find_decimal_mark(const Input *input, char separator);

/* The length of the first line with its end, which is LF, CR LF or a lone CR. */
size_t dialect_line_length(const char *text, size_t available);
/* A header cell in lower case, without quotes or a leading #, and with _ for blanks and hyphens. */
char *dialect_column_name(const char *cell);
/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. This is
 * true after apostrophes too, so that adding one and dropping it again changes no text. */
bool dialect_looks_like_formula(const char *text);
