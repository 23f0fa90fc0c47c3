/* Finds and parses the report that ended a process, in a log of ASan, HWASan, UBSan, MSan, TSan,
 * LSan or libFuzzer. */
#pragma once

#include "crash/frame.h"

typedef struct {
    char *kind;            /* NULL when the log holds no report */
    const char *sanitizer; /* that reported: "asan", "ubsan", "leak" and so on; or "" */
    GArray *frames;        /* its first stack, innermost first, without the runtime's frames */
    bool has_stack;        /* else its one frame, if any, is the place that UBSan names */
    size_t first_line;     /* of the report, among the log's lines */
} Crash;

Crash *crash_parse(const GPtrArray *lines);
Crash *crash_of_text(const char *log);
Crash *crash_read(const char *path, GError **error);
void crash_free(Crash *crash);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crash, crash_free)

/* Counted from the innermost. Where the stack is not that deep, its texts are "". */
const Frame *crash_frame(const Crash *crash, size_t depth);
