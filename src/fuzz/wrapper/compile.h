/* Runs a compiler's command in two halves, from source to bitcode and from bitcode to the output,
 * and writes our probes in between. */
#pragma once

#include "base/error.h"

/* This variable names a table of targets. Their list of probes lies beside it, with the suffix.
 * Without that list, every block gets a probe. */
#define ENV_TARGETS "VPFUZZ_TARGETS"
#define PROBE_LIST_SUFFIX ".probes"

/* `status` gets the compiler's exit status. A compiler that fails prints its own messages, and does
 * not set `error`. */
bool compile_with_probes(const char *const *command, int *status, GPtrArray *warnings,
                         GError **error);
