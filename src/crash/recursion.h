/* The stack can run out anywhere in a recursion, so such a trace is made to start at a fixed point.
 */
#pragma once

#include "crash/frame.h"

/* Drops the frames above the cycle's alphabetically first rotation. */
void recursion_start_at_cycle(GArray *frames);
