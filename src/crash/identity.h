/* Says which crashes are one bug. */
#pragma once

#include "crash/fault.h"

#define PAPER_BUG_FRAMES 3
#define MAX_BUG_FRAMES 100

/* Green Fuzzing (Section 4.3.3) compares the top 3 frames. SASTFuzz (Section 5.1.5) compares the
 * kind of error and the top 5. With 0 frames it is the fault that is compared: its family, and the
 * statement to blame. */
typedef struct {
    size_t frames;
    bool by_kind;
    const char *const *skipped; /* as fault_frames takes them */
} BugRule;

#define DEFAULT_BUG_RULE ((BugRule){.frames = 0})

/* The frames that the rule compares, and those below them; borrowed. */
GPtrArray *crash_bug_frames(const Crash *crash, BugRule rule);
/* Equal for crashes of one bug in one build; NULL when there is no report. */
char *crash_bug_key(const Crash *crash, BugRule rule);
/* The same with the line counted from its function's start, where the report tells that. So it
 * holds while the function only moves. */
char *crash_lasting_key(const Crash *crash, BugRule rule);
/* Equal for crashes whose reports say the same, but for addresses and sizes. */
char *crash_report_key(const Crash *crash);

/* Are its top frames symbolized? */
bool crash_is_identified(const Crash *crash);
