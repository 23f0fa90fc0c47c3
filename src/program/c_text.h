/* Reads identifiers and preprocessor directives in the text of C source. */
#pragma once

#include "base/strings.h"

/* How many letters, digits and underscores `text` starts with. */
size_t identifier_length(const char *text);
/* What follows "#name" when `line` is that directive, else NULL. */
const char *directive_argument(const char *line, const char *name);

/* The text without comments, and without white space outside literals. Each line keeps its number.
 */
GString *c_text_bare(const char *text);
