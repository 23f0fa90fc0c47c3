#include "fuzzers/listener.h"

#include "base/follow.h"
#include "base/text.h"

/* Enough for the longest report: three stacks of 256 frames, and a dump of memory. */
#define KEPT_LINES 1000
#define KEPT_LINE_BYTES 4096

struct Listener {
    Follower *log;
    GPtrArray *lines;
    bool has_announced;
};

Listener *listener_new(const char *path, gint64 offset)
{
    Listener *listener = g_new(Listener, 1);
    *listener = (Listener){.log = follower_new(path, offset), .lines = strings_new()};
    return listener;
}

void listener_free(Listener *listener)
{
    if (!listener)
        return;
    follower_free(listener->log);
    g_ptr_array_unref(listener->lines);
    g_free(listener);
}

const FuzzerKind *listener_next(Listener *listener, Announcement *announcement)
{
    if (listener->has_announced)
        g_ptr_array_set_size(listener->lines, 0);
    listener->has_announced = false;

    for (const char *line; (line = follower_line(listener->log));) {
        if (listener->lines->len == 2 * KEPT_LINES)
            g_ptr_array_remove_range(listener->lines, 0, KEPT_LINES);
        g_ptr_array_add(listener->lines, g_strndup(line, strnlen(line, KEPT_LINE_BYTES)));

        for (const FuzzerKind *const *kind = fuzzer_kinds; *kind; kind++) {
            listener->has_announced = (*kind)->hear && (*kind)->hear(listener->lines, announcement);
            if (listener->has_announced)
                return *kind;
        }
    }
    return NULL;
}

const GPtrArray *listener_lines(const Listener *listener)
{
    return listener->lines;
}
