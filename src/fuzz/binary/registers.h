/* The registers of a thread that is stopped under ptrace, as far as breakpoints and calls need
 * them. Only x86-64 is known. */
#pragma once

#include "base/error.h"

typedef struct {
    guint64 pc;           /* the program counter */
    guint64 sp;           /* the stack pointer */
    guint64 arguments[2]; /* the first two of a call */
} Registers;

/* False on other processors, where reading gives zeros and writing does nothing. */
bool registers_are_known(void);
Registers registers_read(GPid thread);
/* Registers that are not in the struct keep their values. */
void registers_write(GPid thread, Registers registers);
