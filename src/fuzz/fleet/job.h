/* What a worker is to do next. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state.h"

typedef struct {
    JobKind kind;
    const Target *target; /* NULL for JOB_NONE and JOB_WAIT */
    size_t slot;          /* of a turn's fuzzer, or the number of a shard */
    size_t bug, testcase; /* the positions of what is to be shrunk */
    TurnReason reason;
    double turn_s;    /* that is reserved for it; for a shard, its limit or 0 */
    double longest_s; /* to which it may grow while the corpus loads */

    /* A turn. */
    double limit_s;    /* after which the fuzzer ends an input; 0 for the user's timeout */
    double part_share; /* of the corpus, to start from; 0 for all */
    bool is_steered;   /* it starts from the inputs that are nearest to the focus */
    bool is_varied;    /* its part is drawn since the target has stalled */

    /* Tidying. */
    bool prunes;
    double trying_s; /* for trying other inputs */
} Job;
