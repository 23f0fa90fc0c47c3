/* Reads identifiers and preprocessor directives in the text of C source. */
#pragma once

#include "base/strings.h"

/* How many letters, digits and underscores `text` starts with. */
size_t identifier_length(const char *text);
/* What follows "#name" when `line` is that directive, else NULL. */
const char *directive_argument(const char *line, const char *name);

/* Its lines as strings, without comments and white space. An empty line 0 comes first. */
GPtrArray *c_text_bare_lines(const char *text);
