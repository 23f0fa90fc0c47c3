/* Tells by its name whether a function only does as its caller says. A crash in such a helper is
 * as a rule the caller's fault, and two callers are two faults. */
#pragma once

#include <stdbool.h>

/* It reads or writes one value, or is a project's own copy of a function such as memcpy. */
bool helper_is_accessor(const char *function);
bool helper_is_allocator(const char *function);
/* It makes an object that its caller must free. */
bool helper_is_constructor(const char *function);
/* It ends the program for a check that has failed. */
bool helper_is_reporter(const char *function);
