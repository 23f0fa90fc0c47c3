/* Cuts compiler flags down to those that change what the source means. Nothing else gets through,
 * so no flag can write a file, load a plug-in, or stop libclang because only GCC knows it. */
#pragma once

#include "base/error.h"
#include "predict/source/file_kind.h"

/* Splits on blanks and honours quotes, with no expansion of any kind. */
GPtrArray *flags_split(const char *command);
/* Appends the useful ones of `args` to `flags`, each as one word with an absolute path.
 * Response files are read; they and other paths are relative to `folder`. */
void flags_clean(const GPtrArray *args, const char *folder, GPtrArray *flags, GPtrArray *warnings);

/* The rest take flags as flags_clean gives them. */

/* The file or folder that the flag names, or NULL. */
const char *flag_path(const char *flag);
/* The folder that the flag adds to the include path, or NULL. */
const char *flag_include_folder(const char *flag);
/* The last -x flag decides, or else the file's extension. */
bool flags_mean_cpp(const char *const *flags, const char *file);
/* `portable_only` leaves out the flags whose values clang might not know. */
GPtrArray *flags_for_clang(const char *const *flags, const char *file, bool portable_only);
