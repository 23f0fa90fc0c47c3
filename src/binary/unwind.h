/* The stack of a thread that is stopped under ptrace. */
#pragma once

#include "base/error.h"

/* Appends its frames as a sanitizer prints them before symbolizing. */
void unwind_thread(GPid process, GPid thread, GString *log);
