/* Makes the trace of an endless recursion start at a fixed point of its cycle. The stack can run
 * out anywhere in the cycle, so one bug would otherwise pass for several. */
#pragma once

#include "crash/frame.h"

/* Drops the frames above the cycle's lexicographically least rotation. */
void recursion_start_at_cycle(GArray *frames);
