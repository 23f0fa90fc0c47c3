/* The first report in a log of ASan, UBSan, MSan, LSan or libFuzzer. */
#pragma once

#include "base/error.h"

typedef struct {
    char *function; /* without parameters; "module+offset" when not symbolized */
    char *file;     /* "" when unknown */
    unsigned line;
} Frame;

typedef struct {
    char *kind;     /* NULL when the log holds no report */
    GArray *frames; /* the first stack, innermost first, without the runtime's frames */
} Crash;

Crash *crash_parse(const GPtrArray *lines);
Crash *crash_read(const char *path, GError **error);
void crash_free(Crash *crash);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crash, crash_free)

#define DEFAULT_BUG_FRAMES 3

/* Green Fuzzing compares 3 frames; SASTFuzz the kind and 5 frames. */
typedef struct {
    size_t frames;
    bool by_kind;
} BugRule;

/* Equal for crashes of one bug; NULL when there is no report. */
char *crash_bug_key(const Crash *crash, BugRule rule);
