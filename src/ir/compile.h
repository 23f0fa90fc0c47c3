/* A compiler's command, run in two halves with our probes written in between. */
#pragma once

#include "base/error.h"

/* `status` is the compiler's own, after it has said what is wrong. */
bool compile_with_probes(const char *const *command, int *status, GError **error);
