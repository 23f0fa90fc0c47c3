/* A forked copy of this process that does slow work on request, so that this one need not wait.
 * It dies when this process does. */
#pragma once

#include "base/memory_file.h"

typedef struct {
    GPid pid;                 /* 0 when it does not run */
    int channel;              /* a socket that keeps messages apart */
    const MemoryFile *shared; /* if set before the start, the copy has it too */
} Helper;

/* `serve` runs in the copy, with the other end of the channel. */
bool helper_start(Helper *helper, const char *name, void (*serve)(int channel, void *data),
                  void *data, GError **error);
/* Kills it and all that it started. */
void helper_stop(Helper *helper);
