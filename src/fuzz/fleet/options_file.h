/* Reads NAME.options, in which OSS-Fuzz keeps a target's flags and its sanitizers' options. */
#pragma once

#include "base/error.h"

/* Adds [libfuzzer] to the string map `flags`, and the other sections to `environment`. The file
 * may be absent. */
bool options_file_read(const char *path, GHashTable *flags, GStrv *environment, GPtrArray *warnings,
                       GError **error);
