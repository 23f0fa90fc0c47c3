/* Chooses the inputs that a steered turn starts from. The lines of a focus take turns by SASTFuzz's
 * schedule, in which each steered turn is an interval, and its inputs are those that it starts
 * from. */
#pragma once

#include "fuzz/steer/sightings.h"

/* Is there any line that some input runs or comes near? */
bool aim_is_possible(const Sightings *sightings);
/* Notes a turn, and returns the names of its inputs, borrowed. There are none while no line is
 * active. The paths of the usable inputs count from `folder`. */
GPtrArray *aim_next_turn(Sightings *sightings, const Focus *focus, const char *folder,
                         GRand *random);
