/* Scans a file's text for its preprocessor directives, without preprocessing it. */
#pragma once

#include "base/error.h"

#define HARNESS_ENTRY_NAME "LLVMFuzzerTestOneInput"

typedef struct {
    GPtrArray *includes;  /* each starts with its " or <, and lacks the closing one */
    GPtrArray *tested;    /* names in #if, #ifdef, #ifndef and #elif */
    GPtrArray *defined;   /* names in #define */
    GPtrArray *undefined; /* names in #undef */
    bool has_body;        /* it has something like a function definition */
    bool looks_like_cpp;
    bool is_harness; /* it mentions HARNESS_ENTRY_NAME */
} Directives;

Directives *directives_scan(const char *text);
/* A file that cannot be read has no directives. */
Directives *directives_read(const char *folder, const char *file);
void directives_free(Directives *directives);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directives, directives_free)

/* These take an element of Directives.includes. */
const char *include_name(const char *include);
bool include_is_quoted(const char *include);
