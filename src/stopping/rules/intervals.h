/* The intervals between recorded samples, on which a rule's rates of new bugs are fitted. */
#pragma once

#include "stopping/timeline/trial.h"

typedef struct {
    size_t subject; /* numbered from 0, in the order of the trials */
    const Tick *start, *end;
    bool is_first; /* of its trial */
    double new_bugs;
} SampleInterval;

/* An array of SampleInterval that borrows from the sorted trials. The time to a trial's first
 * sample is left out, since the seeds' own bugs come then. */
GArray *intervals_list(const GPtrArray *trials);
