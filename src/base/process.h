/* Child processes: never through a shell, with time limits, and gone when we are. */
#pragma once

#include "base/error.h"

typedef struct {
    GPid pid; /* 0 when not running */
    int input, output;
} Child;

/* Starts a child whose standard input and output are pipes to us. It dies with the calling thread.
 */
bool child_start(Child *child, const char *const *argv, const char *folder, GStrv environment,
                 GError **error);
/* A deadline is on the clock of g_get_monotonic_time. */
gint64 deadline_after(double seconds);
bool child_write(Child *child, const void *data, size_t size);
/* False when the child ends or the deadline passes before `size` bytes came. */
bool child_read(Child *child, void *data, size_t size, gint64 deadline);
/* Kills the child and what it started, and returns its wait status. */
int child_stop(Child *child);

/* Runs a command to its end in `folder` and returns its standard output. A status other than 0 is
 * an error that quotes what the command complained of. */
GString *process_run(const char *const *argv, const char *folder, double limit_s, GError **error);

/* The absolute path of the program that a command's first word names when run in `folder`. */
char *program_path(const char *word, const char *folder);
/* `pids` is an array of GPid. */
void process_add_children(GArray *pids, GPid parent);
/* False once it has ended, even if it is not reaped yet. */
bool process_is_alive(GPid pid);
bool process_is_below(GPid pid, GPid ancestor);
