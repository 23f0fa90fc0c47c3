/* Which of a binary's functions are the project's, and what they are called in its source. */
#pragma once

#include "binary/symbols.h"

/* Demangled, and without the suffix of a compiler's clone. */
char *naming_source_name(const char *symbol);
/* Is it a runtime's, or made by the compiler? `file` is "" when unknown. */
bool naming_is_foreign(const char *name, const char *file);
/* The same for all that was compiled from this file. */
bool naming_unit_is_foreign(const char *file);
/* The same for a function without debug information, given its binary's patterns. */
bool naming_symbol_is_foreign(const Symbol *symbol, const GPtrArray *patterns);
GPtrArray *naming_foreign_patterns(DebugInfo *info);
bool naming_module_is_foreign(const char *path);
/* The name alone, as line tables have it: "f" of "n::f(int)". */
char *naming_bare_name(const char *name);
