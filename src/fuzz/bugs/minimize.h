/* Makes a crashing input smaller by cutting parts out of it, as delta debugging does. It hands
 * many candidates over at a time, since only one that crashes costs a process. */
#pragma once

#include "base/error.h"

#define MINIMIZE_NONE (-1)
#define MINIMIZE_STOP (-2)

/* The position of the first candidate that still gives the bug; or one of the above. */
typedef gssize (*FindCrashing)(const GString *const *candidates, size_t count, void *data);

/* Shrinks `input` in place. False when it was stopped before no byte could be cut any more. */
bool minimize_input(GString *input, FindCrashing find, void *data);
