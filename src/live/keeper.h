/* A process between vpfuzz and the fuzzer. It stops the fuzzer cleanly and clears up after it,
 * whether it is asked to, or either of them is killed. */
#pragma once

#include "base/error.h"

typedef struct {
    GPid pid; /* 0 once it has ended */
    int leash;
    int status; /* the command's exit status, or 128 and its signal */
} Keeper;

/* The command's output is appended to `log`. `scratch` is its TMPDIR. */
bool keeper_start(Keeper *keeper, const char *const *command, GStrv environment,
                  const char *scratch, const char *log, GError **error);
bool keeper_has_ended(Keeper *keeper);
/* Returns when nothing of the command is left. */
void keeper_stop(Keeper *keeper);
