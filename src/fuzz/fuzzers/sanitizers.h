/* Which sanitizers a program has, and the options that they are given. Each function that returns
 * an environment takes over the one that it gets. */
#pragma once

#include "base/error.h"

/* With which a sanitizer ends a process, once it is asked for reports. */
#define SANITIZER_STATUS 77

/* Adds options after those that a variable such as ASAN_OPTIONS has, and so overrides them. */
GStrv sanitizer_add_options(GStrv environment, const char *variable, const char *options);
/* The same for each sanitizer's variable that is set. */
GStrv sanitizers_add_options(GStrv environment, const char *options);

/* Puts OSS-Fuzz's options before those that are set, which so keep the last word. */
GStrv sanitizers_add_defaults(GStrv environment, const char *program, bool finds_leaks);
/* Makes every sanitizer print each stack to standard error. */
GStrv sanitizers_ask_for_reports(GStrv environment, const char *program);

/* Those that would end it with a report, as Crash names them, each after a blank. */
char *sanitizers_at_work(const char *program, GStrv environment);
bool sanitizer_is_known(const char *name);
/* All their variables, as a NAME=VALUE on each line. */
char *sanitizers_options(GStrv environment);
/* Makes them what that text has. */
GStrv sanitizers_restore_options(GStrv environment, const char *options);

/* It survives a jump to a wild address, but stops at a function without a frame pointer. */
#define FAST_UNWINDER "fast_unwind_on_fatal=1"
bool sanitizers_unwind_fast(GStrv environment);
