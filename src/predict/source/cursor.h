/* Small helpers over libclang's cursors, types, strings and locations. */
#pragma once

#include "base/error.h"

#include <clang-c/Index.h>

bool kind_is_function(enum CXCursorKind kind);
/* A variable or a parameter. */
bool kind_is_variable(enum CXCursorKind kind);
bool kind_is_array(enum CXTypeKind kind);
/* Plain, signed or unsigned char. */
bool kind_is_char(enum CXTypeKind kind);

/* The canonical type, with typedefs resolved. */
CXType cursor_type(CXCursor cursor);
/* clang's own record of a declaration or macro, which serves as a key within one parse. */
void *cursor_identity(CXCursor cursor);
bool cursor_has_initializer(CXCursor variable);
bool cursor_is_in_main_file(CXCursor cursor);

/* Copies and disposes of `string`. */
char *take_string(CXString string);
/* Where macro expansion puts this location. `file` may be NULL. */
guint32 location_line(CXSourceLocation location, CXFile *file);
