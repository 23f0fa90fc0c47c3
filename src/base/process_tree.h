/* Running processes, as /proc shows them. Lists of processes are arrays of GPid. */
#pragma once

#include "base/error.h"

/* Everything below a process, parents before their children. */
GArray *process_descendants(GPid ancestor);
/* Our user's processes whose environment has `setting` or that are of `session` (0 for none), and
 * all below them. This finds what has lost its parents. */
GArray *processes_marked(const char *setting, GPid session);
void processes_signal(const GArray *pids, int signal_number);

/* False once it has ended, even if it is not reaped yet. */
bool process_is_alive(GPid pid);
bool process_is_stopped(GPid pid);
/* The CPU time of all that runs or ran below a process; with `and_own` its own too. */
double process_tree_cpu_s(GPid pid, bool and_own);

/* The strings in /proc/PID/`name`, which is "cmdline" or "environ". NULL once it has ended. */
GStrv process_strings(GPid pid, const char *name);
/* Where /proc/PID/`name` points, or NULL. */
char *process_link(GPid pid, const char *name);
bool process_has_open(GPid pid, const char *path);
/* The flags with which it opened a file descriptor, such as O_APPEND. */
int process_file_flags(GPid pid, int file);

/* An executable mapping of a file: one line of /proc/PID/maps. */
typedef struct {
    guint64 start, end, offset, inode;
    char *path;
} MappedCode;

/* The MappedCode of the program and libraries that it runs. */
GArray *process_mapped_code(GPid pid);

/* Opens /proc/PID/mem of a descendant; -1 where that is forbidden. */
int memory_open(GPid pid, bool is_for_writing);
bool memory_read(int memory, guint64 address, void *bytes, size_t size);
bool memory_write(int memory, guint64 address, const void *bytes, size_t size);
