/* Reads the history of a finished AFL++ campaign. */
#pragma once

#include "fuzz/import/history.h"

/* `folder` is an output folder, or one instance. */
bool afl_output_recognise(const char *folder);
History *afl_output_load(const char *folder, GPtrArray *warnings);

/* The fuzzer that would have run this target as the campaign ran its own. */
Fuzzer *afl_output_fuzzer(const History *history, const char *const *target);
