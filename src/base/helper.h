/* A copy of this process that does slow work on request, so that this one need not wait. It ends
 * with us, and takes along what it started. */
#pragma once

#include "base/error.h"

typedef struct {
    GPid pid;    /* 0 when it does not run */
    int channel; /* a socket that keeps messages apart */
} Helper;

/* `serve` runs in the copy, with the other end of the channel. */
bool helper_start(Helper *helper, const char *name, void (*serve)(int channel, void *data),
                  void *data, GError **error);
void helper_stop(Helper *helper);
