/* Running processes, as /proc shows them. Lists of processes are arrays of GPid. */
#pragma once

#include "base/error.h"

void process_add_children(GArray *pids, GPid parent);
/* Everything below a process, parents before their children. */
GArray *process_descendants(GPid ancestor);
/* Our user's processes whose environment has `setting` or that are of `session` (0 for none), and
 * all below them. This finds what has lost its parents. */
GArray *processes_marked(const char *setting, GPid session);
void processes_signal(const GArray *pids, int number);

/* False once it has ended, even if it is not reaped yet. */
bool process_is_alive(GPid pid);
bool process_is_stopped(GPid pid);
/* The CPU time of all that runs or ran below a process; with `and_own` its own too. */
double process_tree_cpu_s(GPid pid, bool and_own);

/* `name` is "cmdline" or "environ". NULL when it has ended. */
GStrv process_strings(GPid pid, const char *name);
/* Where /proc/PID/`name` points, or NULL. */
char *process_link(GPid pid, const char *name);
/* Adds the paths of the program and libraries that it runs to a set of strings. */
void process_add_mapped_code(GPid pid, GHashTable *paths);
