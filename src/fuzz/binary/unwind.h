/* Unwinds the stack of a thread that is stopped under ptrace. */
#pragma once

#include "base/error.h"

/* A call through a wild pointer faults where there is no code, and no unwinder finds its way back
 * from there. If that is what stopped the thread, this puts it back on the call and returns true.
 * The thread cannot be resumed after that. */
bool unwind_wild_call(GPid thread);
/* Appends its frames as a sanitizer prints them before symbolizing. */
void unwind_thread(GPid process, GPid thread, GString *log);
