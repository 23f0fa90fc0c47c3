/* A quick look at a file's preprocessor lines, with no preprocessing. */
#pragma once

#include "base/error.h"

typedef struct {
    GPtrArray *includes; /* each starts with its " or <, and lacks the closing one */
    GPtrArray *tested;   /* names in #if, #ifdef, #ifndef and #elif */
    GPtrArray *defined, *undefined;
    bool has_body; /* something like a function definition */
    bool looks_like_cpp;
    bool is_harness; /* it mentions LLVMFuzzerTestOneInput */
} Directives;

Directives *directives_scan(const char *text);
/* A file that cannot be read has none. */
Directives *directives_read(const char *folder, const char *file);
void directives_free(Directives *directives);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directives, directives_free)

size_t identifier_length(const char *text);
/* What follows "#name" when `line` is that directive, else NULL. */
const char *directive_argument(const char *line, const char *name);
