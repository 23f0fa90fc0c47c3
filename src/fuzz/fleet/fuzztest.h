/* FuzzTest puts many tests into one binary. OSS-Fuzz makes each a target through a script named
 * BINARY@TEST beside it. */
#pragma once

#include "base/error.h"

/* The binary behind such a script; NULL for any other file. */
char *fuzztest_binary(const char *script);
bool fuzztest_has_scripts(const char *binary);

/* The command that the script runs, without its own arguments. What it exports is added to
 * `environment`. The binary is made executable, as the script would do. */
GStrv fuzztest_words(const char *script, GStrv *environment, GError **error);
