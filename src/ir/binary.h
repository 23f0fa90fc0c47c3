/* What vpfuzz cc left in a linked program. */
#pragma once

#include "program/census.h"

/* Was it linked by vpfuzz cc? */
bool binary_has_runtime(const char *path);
/* Adds its probes to `census`; those of its shared libraries are not seen. */
bool binary_read(const char *path, Census *census, GError **error);
