/* Parses one translation unit with libclang, and measures the project's functions in it. */
#pragma once

#include "predict/source/preamble.h"
#include "predict/source/unit.h"

/* Returns a UNIT_RESULT_VARIANT. libclang may crash or hang, so call this in a worker only.
 * `preamble` may be NULL. */
GVariant *unit_parse(const char *root, const char *file, const char *const *flags,
                     Preamble *preamble);
