/* A file for AFL_LLVM_ALLOWLIST. */
#pragma once

#include "advice/facts.h"

/* Names `rows`, and then the functions that a compiler may inline them into: AFL++ instruments
 * after inlining. `hosts` becomes the number of those. */
GString *allowlist_write(const Facts *facts, const guint32 *rows, size_t count, size_t *hosts);
