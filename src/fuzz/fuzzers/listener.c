#include "fuzz/fuzzers/listener.h"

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

static void keep_line(GPtrArray *lines, const char *line)
{
    /* Old lines are dropped in batches, so that the rest seldom has to move. */
    if (lines->len == 2 * KEPT_LINES)
        g_ptr_array_remove_range(lines, 0, KEPT_LINES);
    g_ptr_array_add(lines, g_strndup(line, strnlen(line, KEPT_LINE_BYTES)));
}

const FuzzerKind *listener_next(Listener *listener, Announcement *announcement)
{
    if (listener->has_announced)
        g_ptr_array_set_size(listener->lines, 0);
    listener->has_announced = false;

    const char *line;
    while ((line = follower_line(listener->log))) {
        keep_line(listener->lines, line);

        for (size_t i = 0; fuzzer_kinds[i]; i++) {
            const FuzzerKind *kind = fuzzer_kinds[i];
            if (kind->parse_announcement &&
                kind->parse_announcement(listener->lines, announcement)) {
                listener->has_announced = true;
                return kind;
            }
        }
    }
    return NULL;
}

const GPtrArray *listener_lines(const Listener *listener)
{
    return listener->lines;
}
