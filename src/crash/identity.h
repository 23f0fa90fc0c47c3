/* Which crashes are one bug. */
#pragma once

#include "crash/report.h"

#define DEFAULT_BUG_FRAMES 3
#define MAX_BUG_FRAMES 100

/* Green Fuzzing compares 3 frames; SASTFuzz the kind and 5 frames. */
typedef struct {
    size_t frames;
    bool by_kind;
} BugRule;

#define DEFAULT_BUG_RULE ((BugRule){.frames = DEFAULT_BUG_FRAMES})

/* Equal for crashes of one bug; NULL when there is no report. */
char *crash_bug_key(const Crash *crash, BugRule rule);
/* Are all the frames that the default rule compares symbolized? */
bool crash_is_identified(const Crash *crash);
