/* A compiler's command, run in two halves with our probes written in between. */
#pragma once

#include "base/error.h"

/* It names a table of targets. Their list of probes lies beside it; without one, every block gets a
 * probe. */
#define ENV_TARGETS "VPFUZZ_TARGETS"
#define PROBE_LIST_SUFFIX ".probes"

/* `status` is the compiler's own, after it has said what is wrong. */
bool compile_with_probes(const char *const *command, int *status, GPtrArray *warnings,
                         GError **error);
