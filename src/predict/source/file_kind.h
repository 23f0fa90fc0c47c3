/* Tells C and C++ sources and headers by the extension of their names. */
#pragma once

#include <stdbool.h>

bool file_is_source(const char *path);
bool file_is_header(const char *path);
/* A source or a header. */
bool file_is_code(const char *path);
/* False for a .h file, which may be of either language. */
bool file_is_cpp(const char *path);
