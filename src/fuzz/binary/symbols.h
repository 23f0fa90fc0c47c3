/* The symbol table of a program or library. */
#pragma once

#include "fuzz/binary/debug_info.h"

typedef struct {
    guint64 address;
    const char *name;   /* as the linker knows it */
    const char *object; /* the source file of a local symbol; else "" */
} Symbol;

/* False after strip, unless a debug file is found. Dynamic symbols do not count. */
bool symbols_are_kept(DebugInfo *info);
/* The Symbol of each function, by address. The names belong to `info`. */
GArray *symbols_of_functions(DebugInfo *info);
/* The address of a function or variable that the file defines; else 0. */
guint64 symbols_address(DebugInfo *info, const char *name);
/* How far the addresses of its code lie above the code's offsets in the file. */
guint64 symbols_code_shift(DebugInfo *info);
