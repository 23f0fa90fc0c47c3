/* The registers of a thread that is stopped under ptrace, as far as breakpoints and calls need
 * them. Only x86-64 is known. */
#pragma once

#include "base/error.h"

typedef struct {
    guint64 next, stack; /* the instruction pointer and the stack pointer */
    guint64 arguments[2];
} Registers;

bool registers_are_known(void);
Registers registers_read(GPid thread);
/* The others keep their values. */
void registers_write(GPid thread, Registers registers);
