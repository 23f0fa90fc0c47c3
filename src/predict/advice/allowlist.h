/* Writes a file for AFL_LLVM_ALLOWLIST, so that AFL++ instruments only the chosen functions. */
#pragma once

#include "predict/advice/facts.h"

/* Names `rows`, and then the functions that a compiler may inline them into: AFL++ instruments
 * after inlining. `added_callers` becomes the number of those. */
GString *allowlist_write(const Facts *facts, const guint32 *rows, size_t count,
                         size_t *added_callers);
