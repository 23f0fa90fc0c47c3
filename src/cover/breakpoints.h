/* One-shot breakpoints on the functions that no input has reached yet, in a traced program and its
 * libraries. */
#pragma once

#include "program/coverage_map.h"

/* x86-64's int3. */
#define TRAP_BYTE 0xcc

typedef struct Breakpoints Breakpoints;

/* The functions of each binary that is met are added to `functions`, and marked there. */
Breakpoints *breakpoints_new(CoverageMap *functions);
void breakpoints_free(Breakpoints *breakpoints);

/* Sets them in what a stopped process has loaded. Call it again when it has loaded more. */
void breakpoints_set(Breakpoints *breakpoints, GPid process);
/* If one is at this address, marks its functions, removes it and returns true. */
bool breakpoints_take(Breakpoints *breakpoints, GPid thread, guint64 address);
/* For when the traced processes have ended. */
void breakpoints_forget_processes(Breakpoints *breakpoints);

/* Where the loader reports a change of libraries, if `address` is that place. It has a breakpoint
 * that stays, and does nothing but return. */
bool breakpoints_is_loader_hook(const Breakpoints *breakpoints, guint64 address);
/* The address of the libFuzzer harness, or 0. It is 0 too when main() is the project's own. */
guint64 breakpoints_harness(const Breakpoints *breakpoints);
