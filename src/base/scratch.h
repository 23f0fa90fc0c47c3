/* A temporary folder that goes away even when this process is killed. */
#pragma once

#include "base/error.h"

/* The janitor is a process that removes the folder once every copy of `janitor_pipe` is closed. */
typedef struct {
    char *path;
    int janitor_pipe;
    GPid janitor;
} Scratch;

/* These fork, so call them before starting threads. */
Scratch *scratch_new(GError **error);
Scratch *scratch_new_in(const char *folder, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
