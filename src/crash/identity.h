/* Deduplicates crashes by the top frames of their stacks, as ClusterFuzz does. */
#pragma once

#include "crash/report.h"

#define DEFAULT_BUG_FRAMES 3
#define MAX_BUG_FRAMES 100

/* Green Fuzzing (Section 4.3.3) compares the top 3 frames. SASTFuzz (Section 5.1.5) compares the
 * kind of error and the top 5. */
typedef struct {
    size_t frames;
    bool by_kind;
} BugRule;

#define DEFAULT_BUG_RULE ((BugRule){.frames = DEFAULT_BUG_FRAMES})

/* Equal for crashes of one bug; NULL when there is no report. */
char *crash_bug_key(const Crash *crash, BugRule rule);
/* Are all the frames that the default rule compares symbolized? */
bool crash_is_identified(const Crash *crash);
