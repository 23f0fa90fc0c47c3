/* Which of a binary's functions are the project's, and what they are called in its source. */
#pragma once

#include "fuzz/binary/symbols.h"

/* Demangled, and without the suffix of a compiler's clone. */
char *naming_source_name(const char *symbol);
/* A foreign function is a runtime's, or made by the compiler. `file` is "" when unknown. */
bool naming_is_foreign(const char *name, const char *file);
/* Is all that was compiled from this source file foreign? */
bool naming_unit_is_foreign(const char *file);
/* For a function without debug information. `patterns` are from naming_foreign_patterns. */
bool naming_symbol_is_foreign(const Symbol *symbol, const GPtrArray *patterns);
/* Shell patterns, ending in NULL, for the functions of the runtimes that this binary links. */
GPtrArray *naming_foreign_patterns(DebugInfo *info);
/* Is this whole library the system's or a runtime's? */
bool naming_module_is_foreign(const char *path);
/* The name alone, as line tables have it: "f" of "n::f(int)". */
char *naming_bare_name(const char *name);
