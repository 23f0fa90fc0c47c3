/* Sees a target open and read its input files. That is the evidence that it has started, and tells
 * how far it has come among many, whatever it does with its own output. */
#pragma once

#include "base/error.h"

typedef struct InputWatch InputWatch;

/* `paths` lie in one folder, in the order in which they will be run. Standard input is opened for
 * the target, so only reading counts with `is_stdin`. */
InputWatch *input_watch_new(const GPtrArray *paths, bool is_stdin, GError **error);
void input_watch_free(InputWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputWatch, input_watch_free)

/* How many of them it has begun. Does not wait. */
size_t input_watch_begun(InputWatch *watch);
