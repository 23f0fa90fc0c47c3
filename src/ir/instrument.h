/* Writes probes into bitcode that has not been optimized, so that they survive inlining. */
#pragma once

#include "base/error.h"

/* Rewrites the file in place, with a probe at each function's entry. */
bool instrument_file(const char *path, GError **error);
