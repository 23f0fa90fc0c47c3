/* Breakpoints on the functions and lines that no input has reached yet, in a traced program and its
 * libraries. Each is removed when it is hit. */
#pragma once

#include "fuzz/exec/sites.h"

/* x86-64's int3. */
#define TRAP_BYTE 0xcc

typedef struct Breakpoints Breakpoints;

/* Adds further sites to those of a binary's functions. */
typedef void (*SiteAdder)(DebugInfo *info, Sites *sites, void *data);

/* The functions of each binary that is met are added to `functions`, and marked there. `add_sites`
 * may be NULL. */
Breakpoints *breakpoints_new(CoverageMap *functions, SiteAdder add_sites, void *data);
Breakpoints *breakpoints_ref(Breakpoints *breakpoints);
void breakpoints_unref(Breakpoints *breakpoints);
const CoverageMap *breakpoints_functions(const Breakpoints *breakpoints);

/* Sets breakpoints in all that a stopped process has loaded. Call it again when it loads more. */
void breakpoints_set(Breakpoints *breakpoints, GPid process);
/* Marks the functions at this breakpoint as reached, and removes it. False when there is none. */
bool breakpoints_hit(Breakpoints *breakpoints, GPid thread, guint64 address);
/* The probes that have been reached since the last call. To see one of them reached again, set its
 * count to 0 and call breakpoints_restore. */
GPtrArray *breakpoints_take_reached(Breakpoints *breakpoints);
void breakpoints_restore(Breakpoints *breakpoints, GPid process);
/* Call it when the traced processes have ended. */
void breakpoints_forget_processes(Breakpoints *breakpoints);

/* Is `address` the function that the dynamic loader calls when libraries come or go? That function
 * does nothing but return, and its breakpoint is never removed. */
bool breakpoints_is_loader_hook(const Breakpoints *breakpoints, guint64 address);
/* The address of the libFuzzer harness, or 0. It is 0 too when main() is the project's own. */
guint64 breakpoints_harness(const Breakpoints *breakpoints);
