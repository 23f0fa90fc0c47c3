/* How to run a target on one input, as a fuzzer ran it. */
#pragma once

#include "base/error.h"
#include "fuzz/fuzzers/environment.h"

/* Stands for the input's path in a target's words. */
#define INPUT_MARK "@@"

/* Whose main() a target has. A fuzzer's runs any number of files that stand for INPUT_MARK. */
typedef enum {
    DRIVER_NONE,
    DRIVER_AFL,
    DRIVER_LIBFUZZER
} Driver;

typedef struct {
    Driver driver;
    GPtrArray *words; /* without INPUT_MARK or `fixed_path`, the input is on standard input */
    char *folder;
    GStrv environment;
    char *input_name;  /* what the input's file must be called; NULL for any name */
    char *fixed_path;  /* the one place where the target looks for it, or NULL */
    guint64 memory_mb; /* the limit of its address space, or 0 */
} Invocation;

Invocation *invocation_new(const char *folder, GStrv environment);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/* Where to put the input, given a folder of our own. */
char *invocation_input_path(const Invocation *invocation, const char *scratch);
bool invocation_reads_stdin(const Invocation *invocation);
/* The words for an input at `path`. */
GStrv invocation_argv(const Invocation *invocation, const char *path);
/* There is only one path unless it has a driver. */
GStrv invocation_argv_for_many(const Invocation *invocation, const GPtrArray *paths);
/* Drops libFuzzer's limit, at which it would cut an input off. */
void invocation_take_whole_inputs(Invocation *invocation);
/* Makes every sanitizer print each stack to standard error, and leave symbolizing to us. */
void invocation_ask_for_reports(Invocation *invocation);
/* Adds options after those that a variable such as ASAN_OPTIONS has. */
void invocation_add_options(Invocation *invocation, const char *variable, const char *options);
/* Sets a child's limits and standard files, before it becomes the target. Unless it `is_silent`,
 * its messages go where its output went. */
void invocation_prepare_child(const Invocation *invocation, const char *input_path, bool is_silent);

/* Stands for the input's path in a shell's command. */
#define INPUT_VARIABLE "\"$input\""
/* A line for a shell that does the same, for a person to run. */
char *invocation_shell_command(const Invocation *invocation);
/* The same for another machine, where it is run in the folder that holds the target. */
char *invocation_portable_command(const Invocation *invocation);
/* Such a line for the input at `path`. */
char *invocation_command_for(const char *shell_command, const char *path);
/* What such a line starts with if the target had variables whose values are not stored. `names` are
 * joined by blanks. A shell does nothing for it, so the user's own values apply. */
char *invocation_needs_text(const char *names);

/* The variables that such a command names without their values. */
GStrv invocation_needed_variables(const char *command);
